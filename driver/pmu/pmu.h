/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The pmu sampler, which programs the counters itself. A counter is known by its bit in the global
 * registers: general counters from 0, and Intel's fixed ones from SAMPDRV_FIRST_FIXED. Whatever
 * takes a struct sampdrv_pmu runs on its CPU with interrupts off, and can be cut into by its NMI.
 */
#ifndef SAMPDRV_PMU_H
#define SAMPDRV_PMU_H

#include <asm/apic.h>
#include <linux/hrtimer.h>

#include "driver/base/msr.h"
#include "driver/collection/cpu.h"

#define SAMPDRV_FIRST_FIXED 32
#define SAMPDRV_COUNTER_LIMIT 48
#define SAMPDRV_NO_COUNTER U8_MAX

/* All that differs between vendors, generations and types of core. */
struct sampdrv_pmu_layout {
	u64 counters; /* that exist and work */
	u64 general_mask; /* the bits of a general counter's value */
	u64 fixed_mask;
	u64 longest_gap; /* that can be written to any of them */
	u32 select_msr; /* of general counter 0 */
	u32 value_msr;
	u32 reserved_msr; /* the value's address as the kernel's reservation knows it */
	u32 stride;
	u32 general_limit; /* no CPU of this machine has more */
	u32 control_msr; /* these three are 0 where there are no global registers */
	u32 status_msr;
	u32 acknowledge_msr;
	u16 max_select;
	u16 cycles_select;
	bool unmask_first; /* LVTPC, before looking at the counters */
	bool unmask_last; /* or after reloading them: it is masked meanwhile, so no NMI can trail */
};

/* These describe the CPU that they run on, or say why they will not. */
enum sampdrv_refusal sampdrv_intel_describe(struct sampdrv_pmu_layout *layout);
enum sampdrv_refusal sampdrv_amd_describe(struct sampdrv_pmu_layout *layout);

/* Events that do not fit on the counters together take turns, in rounds. */
struct sampdrv_plan {
	u8 counters[SAMPDRV_MAX_EVENTS][SAMPDRV_MAX_EVENTS]; /* by round, then by event */
	unsigned int round_count;
	u64 used; /* counters, in any round */
};

/* @allowed holds the counters that each event can use, and is not 0 for any. */
void sampdrv_plan_make(struct sampdrv_plan *plan, const u64 *allowed, unsigned int event_count);

/* An event on a counter. */
struct sampdrv_slot {
	struct sampdrv_source *source;
	u64 bit;
	u64 value_mask;
	u64 control; /* as the hardware read it back */
	u32 value_msr;
	u8 counter;
};

/* Whether anything runs between one NMI and the next. */
struct sampdrv_storm_check {
	u64 last_check; /* by the TSC */
	unsigned int starved_checks; /* in a row */
	bool has_regs;
	struct pt_regs regs;
};

struct sampdrv_pmu {
	/* The NMI's. It looks at the rest only while some counter is active. */
	u64 active;
	struct sampdrv_cpu *cpu;
	unsigned int slot_count;
	bool freezes;
	u64 last_overflow; /* by the TSC */
	u64 control_running;
	u64 control_frozen;
	struct sampdrv_pmu_layout layout;
	struct sampdrv_slot slots[SAMPDRV_MAX_EVENTS];
	struct sampdrv_storm_check storm;

	struct sampdrv_plan plan;
	unsigned int round;
	u64 loaded_time;
	struct hrtimer timer;
	u64 selects[SAMPDRV_MAX_EVENTS];
	u64 gaps[SAMPDRV_MAX_EVENTS]; /* what is left of each, while off the counters */

	/* As found. */
	u64 claimed; /* counters to restore: those in the plan, unless another tool has taken them */
	u64 saved_control;
	u32 saved_lvtpc;
	struct {
		u64 control;
		u64 value;
	} saved[SAMPDRV_COUNTER_LIMIT];
};

/* pmu_counters.c: the registers. */

/* The counters that work and that firmware has not enabled. */
u64 sampdrv_pmu_find_free(struct sampdrv_pmu *pmu);

/* Saves the registers of @counters and lets them run; and puts everything back. */
void sampdrv_pmu_claim(struct sampdrv_pmu *pmu, u64 counters);
void sampdrv_pmu_restore(struct sampdrv_pmu *pmu);

/* Put the current round on the counters, and take it off. False if another tool is using them. */
bool sampdrv_pmu_load(struct sampdrv_pmu *pmu);
bool sampdrv_pmu_unload(struct sampdrv_pmu *pmu);

/* Lets a claimed general counter overflow once, and returns whether an NMI came. */
bool sampdrv_pmu_try_interrupt(struct sampdrv_pmu *pmu, u8 counter);

/* pmu_nmi.c: the interrupt. */

int sampdrv_nmi_register(void);

/* First waits for the NMIs that are still owed. */
void sampdrv_nmi_unregister(void);

/* Sets whose counters this CPU's NMIs look at, or NULL. */
void sampdrv_nmi_set_pmu(struct sampdrv_pmu *pmu);

/* Makes this CPU claim, for a while, one NMI for which it finds no overflow. */
void sampdrv_nmi_expect(void);
bool sampdrv_nmi_is_expected(void);

static __always_inline void sampdrv_pmu_unmask(void)
{
	apic->write(APIC_LVTPC, APIC_DM_NMI);
}

/* Counters count up to zero. */
static __always_inline void sampdrv_slot_set_gap(const struct sampdrv_slot *slot, u64 gap)
{
	sampdrv_msr_write(slot->value_msr, -gap & slot->value_mask);
}

/* The counters in slots that have passed zero: their top bit has cleared. */
static __always_inline u64 sampdrv_pmu_wrapped(const struct sampdrv_pmu *pmu)
{
	const struct sampdrv_slot *slot;
	u64 counters = 0;

	for (slot = pmu->slots; slot < pmu->slots + pmu->slot_count; slot++) {
		if (sampdrv_msr_read(slot->value_msr) <= slot->value_mask / 2)
			counters |= slot->bit;
	}
	return counters;
}

static __always_inline void sampdrv_pmu_acknowledge(const struct sampdrv_pmu *pmu, u64 counters)
{
	if (pmu->layout.acknowledge_msr)
		sampdrv_msr_write(pmu->layout.acknowledge_msr, counters);
}

#endif
