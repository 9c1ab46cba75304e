/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_PMU_STATE_H
#define SAMPDRV_PMU_STATE_H

#include <asm/apic.h>
#include <linux/hrtimer.h>

#include "driver/base/msr.h"
#include "driver/collection/cpu.h"
#include "driver/pmu/layout.h"
#include "driver/pmu/plan.h"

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
