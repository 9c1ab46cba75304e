/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every call that QEMU makes into the PMU model. machine/qemu.py inserts them. The environment
 * chooses the model (RUNSA_PMU) and its quirks (RUNSA_PMU_QUIRKS, separated by commas).
 */
#ifndef PMU_HOOKS_H
#define PMU_HOOKS_H

struct DisasContextBase;

/* Translation: a block opens with a call that charges all of its instructions. */
void pmu_block_begin(struct DisasContextBase *base);
void pmu_block_add(CPUState *cpu, struct DisasContextBase *base, uint64_t next_pc);
void pmu_block_end(void);

/* Emits the charge for a repeated string instruction, on the path that leaves it. */
void pmu_block_leave_repeat(void);

/* A fault or device access stopped the running block short of its last instructions. */
void pmu_block_abandoned(CPUState *cpu, int instructions);

/* Amends QEMU's answer to the leaf in the CPU's registers. */
void pmu_cpuid(CPUState *cpu, uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx);

/* Return false if the register is not a PMU's. Do not return if the access raises #GP. */
bool pmu_rdmsr(CPUState *cpu, uintptr_t host_pc);
bool pmu_wrmsr(CPUState *cpu, uintptr_t host_pc);

/* The CPU is about to take an NMI, has completed an iret, or is about to halt. */
void pmu_nmi(CPUState *cpu);
void pmu_iret(CPUState *cpu);
void pmu_halt(CPUState *cpu);

/* The CPU is in a spin loop. */
void pmu_pause(void);

void pmu_apic_write(CPUState *cpu);

/* Does not return if the instruction is an int3 that has been overwritten. */
void pmu_software_interrupt(CPUState *cpu, int vector, int length);

/* At power-on and at INIT. */
void pmu_reset(CPUState *cpu);

/* The time-stamp counter, which follows the guest's clock. */
uint64_t pmu_tsc(void);

#endif
