/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A performance monitoring unit for QEMU's software emulator. Translated blocks report their work
 * (block.c), counters turn work into events (counter.c), and the vendors' registers program them
 * (intel.c, amd.c). A CPU's state is changed only by the thread that runs that CPU.
 */
#ifndef PMU_H
#define PMU_H

#include "cpu.h"
#include "hooks.h"

#define PMU_MAX_CPUS 256
#define PMU_MAX_GENERAL 8
#define PMU_MAX_FIXED 4
#define PMU_FIXED_SHIFT 32 /* of the fixed counters' bits in the global registers */
#define PMU_CYCLES_PER_STEP 2

/* The bits of an event select. */
#define SELECT_USER BIT_ULL(16)
#define SELECT_KERNEL BIT_ULL(17)
#define SELECT_FILTERS (BIT_ULL(18) | BIT_ULL(23) | 0xff000000) /* edge, invert, threshold */
#define SELECT_INTERRUPT BIT_ULL(20)
#define SELECT_ENABLE BIT_ULL(22)
#define SELECT_GUEST_ONLY BIT_ULL(40) /* AMD's */
#define SELECT_HOST_ONLY BIT_ULL(41) /* AMD's */

/* The bits of each fixed counter's nibble in Intel's control register. */
#define FIXED_KERNEL 1
#define FIXED_USER 2
#define FIXED_INTERRUPT 8

enum pmu_mode {
	MODE_KERNEL,
	MODE_USER,
	MODE_COUNT
};

/* A step is what -icount counts: an instruction, or one repeat of a string instruction. */
enum pmu_work {
	WORK_STEPS,
	WORK_INSTRUCTIONS,
	WORK_BRANCHES,
	WORK_CALLS,
	WORK_COUNT
};

/* A charge packs an amount of each kind of work into one word, with the mode in the top bit. */
#define CHARGE_BITS 16
#define CHARGE_USER BIT_ULL(63)
#define CHARGE(work) BIT_ULL((work)*CHARGE_BITS)
#define CHARGED(charge, work) extract64((charge) & ~CHARGE_USER, (work)*CHARGE_BITS, CHARGE_BITS)

/* An event happens `times` times for every `per` units of one kind of work. */
struct pmu_source {
	enum pmu_work work;
	unsigned int times, per;
	bool follows_speed; /* `times` is for the nominal speed */
};

struct pmu_event {
	uint64_t code; /* event and unit mask, as they lie in an event select */
	const struct pmu_source *source;
	unsigned int counters; /* a bitmap of those that can count it; 0 means all */
	bool any_unit_mask;
};

struct pmu_core {
	unsigned int general, fixed;
	unsigned int hybrid_type; /* as in CPUID leaf 0x1a, or 0 */
	const struct pmu_event *events; /* beyond the vendor's; the last has no source */
};

struct pmu;

struct pmu_vendor {
	const struct pmu_event *events;
	const struct pmu_source *fixed_sources[PMU_MAX_FIXED];
	uint64_t event_bits; /* of an event select */
	uint64_t firmware_select; /* the firmware-counter quirk: what it counts, and where */
	unsigned int firmware_counter;
	bool masks_on_delivery;

	void (*cpuid)(const struct pmu *pmu, uint32_t leaf, uint32_t subleaf, uint32_t *regs);
	bool (*owns)(uint32_t msr);
	/* These return false to raise #GP. */
	bool (*read)(struct pmu *pmu, uint32_t msr, uint64_t *value);
	bool (*write)(struct pmu *pmu, uint32_t msr, uint64_t value);
	bool (*rdpmc)(const struct pmu *pmu, uint32_t index, uint64_t *value);
};

struct pmu_model {
	const char *name;
	const struct pmu_vendor *vendor;
	unsigned int version, width;
	const struct pmu_core *cores[2]; /* of even and odd CPUs */
};

struct pmu_quirks {
	bool late_nmi, firmware_counter, no_interrupt, varying_speed;
};

/* What the guest can write. A reset or INIT loses all of it. */
struct pmu_registers {
	uint64_t select[PMU_MAX_GENERAL], general[PMU_MAX_GENERAL];
	uint64_t fixed_control, fixed[PMU_MAX_FIXED];
	uint64_t global_control, global_status;
};

/* A running counter, decoded from the registers. */
struct pmu_counter {
	uint64_t *value;
	uint64_t global_bit;
	const struct pmu_source *source;
	bool modes[MODE_COUNT];
	bool interrupts;
};

/* In the order in which the private CPUID leaf numbers them. */
enum pmu_stat {
	STAT_INSTRUCTIONS,
	STAT_NMIS,
	STAT_OVERFLOWS,
	STAT_NMI_INSTRUCTIONS,
	STAT_NMI_MSR_ACCESSES,
	STAT_NMI_APIC_WRITES,
	STAT_ENABLED,
	STAT_COUNTING,
	STAT_COUNT
};

struct pmu {
	/* Touched by every block. */
	int64_t slack; /* steps that can run before anything needs attention */
	uint64_t last_charge;
	uint64_t pending[MODE_COUNT];

	uint64_t refund[MODE_COUNT][WORK_COUNT]; /* charged, but never done */
	uint64_t done[MODE_COUNT][WORK_COUNT];

	CPUState *cpu;
	const struct pmu_core *core;
	struct pmu_registers regs;
	struct pmu_counter running[PMU_MAX_GENERAL + PMU_MAX_FIXED];
	unsigned int running_count;

	int64_t late_nmi_steps; /* until a delayed NMI arrives, or 0 */
	bool in_nmi;
	uint64_t nmi_ip, nmi_sp;

	uint64_t stats[STAT_COUNT]; /* other CPUs read these */
} QEMU_ALIGNED(64);

extern struct pmu pmu_cpus[PMU_MAX_CPUS];
extern const struct pmu_model *pmu_model;
extern struct pmu_quirks pmu_quirks;
extern const struct pmu_vendor pmu_intel, pmu_amd;
extern const struct pmu_source pmu_cycles, pmu_reference_cycles, pmu_slots, pmu_crystal,
	pmu_instructions, pmu_branches, pmu_branch_misses, pmu_calls, pmu_cache_references,
	pmu_cache_misses, pmu_constrained;

static inline struct pmu *pmu_of(CPUState *cpu)
{
	return &pmu_cpus[cpu->cpu_index];
}

static inline uint64_t pmu_low_bits(unsigned int count)
{
	return BIT_ULL(count) - 1;
}

static inline void pmu_stat_add(struct pmu *pmu, enum pmu_stat stat, uint64_t amount)
{
	qatomic_set(&pmu->stats[stat], pmu->stats[stat] + amount);
}

/* Stores a value in a register, unless it has a bit outside `allowed`. */
static inline bool pmu_store(uint64_t *reg, uint64_t value, uint64_t allowed)
{
	if (value & ~allowed)
		return false;
	*reg = value;
	return true;
}

/* Sets pmu_model and pmu_quirks from the environment, or exits. */
void pmu_model_choose(void);

/* Brings counters and statistics up to date, interrupting for any overflow. */
void pmu_counters_settle(struct pmu *pmu);

/* Call after the registers have changed. They must have been settled before the change. */
void pmu_counters_decode(struct pmu *pmu);

/* Signals an overflow to the local APIC. */
void pmu_interrupt_raise(struct pmu *pmu);

/* Lets time pass for a delayed NMI. */
void pmu_interrupt_advance(struct pmu *pmu, int64_t steps);

/* Under -icount, completes the requests that the disks have been given. */
void pmu_disk_await(CPUState *cpu);

/* Answers the private CPUID leaf, and leaves any other alone. */
void pmu_stats_cpuid(struct pmu *pmu, uint32_t leaf, uint32_t subleaf, uint32_t *regs);

#endif
