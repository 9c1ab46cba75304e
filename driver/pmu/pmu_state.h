/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The pmu sampler's state for one CPU, and the register accesses that its NMI shares with the rest.
 *
 * There is no lock. Whatever takes a struct sampdrv_pmu runs on that CPU with interrupts off, so
 * only the NMI can interrupt it. `active` hands the slots back and forth between the two: see
 * set_active().
 */
#ifndef SAMPDRV_PMU_STATE_H
#define SAMPDRV_PMU_STATE_H

#include <asm/apic.h>
#include <linux/hrtimer.h>

#include "driver/base/msr.h"
#include "driver/collection/cpu.h"
#include "driver/pmu/layout.h"
#include "driver/pmu/plan.h"

/* An event while it is on a counter. */
struct sampdrv_slot {
	struct sampdrv_source *source;
	u64 bit; /* of the counter, in the global registers */
	u64 value_mask;
	u64 control; /* as the hardware read it back */
	u32 value_msr;
	u8 counter;
};

/* For check_for_storm(), which looks whether anything runs between one NMI and the next. */
struct sampdrv_storm_check {
	u64 last_check; /* by the TSC */
	unsigned int starved_checks; /* in a row */
	bool has_regs;
	struct pt_regs regs; /* that the first of two NMIs found */
};

struct sampdrv_pmu {
	/* Used by the NMI, which reads the rest only while `active` has some counter. */
	u64 active;
	struct sampdrv_cpu *cpu;
	unsigned int slot_count;
	bool freezes; /* the NMI stops the counters while it runs */
	u64 last_overflow; /* by the TSC */
	u64 control_running; /* this and the next are values of the global control */
	u64 control_frozen;
	struct sampdrv_pmu_layout layout;
	struct sampdrv_slot slots[SAMPDRV_MAX_EVENTS];
	struct sampdrv_storm_check storm;

	/* The rotation of events. */
	struct sampdrv_plan plan;
	unsigned int round;
	u64 loaded_time;
	struct hrtimer timer;
	u64 selects[SAMPDRV_MAX_EVENTS];
	u64 gaps[SAMPDRV_MAX_EVENTS]; /* what is left of each event's, while off the counters */

	/* The registers as they were found, to be put back. */
	u64 claimed; /* the plan's counters, less those that another tool has since taken */
	u64 saved_control;
	u32 saved_lvtpc;
	struct {
		u64 control;
		u64 value;
	} saved[SAMPDRV_COUNTER_LIMIT];
};

/* Points the local APIC's performance interrupt at the NMI. Intel's masks itself each time. */
static __always_inline void sampdrv_pmu_unmask(void)
{
	apic->write(APIC_LVTPC, APIC_DM_NMI);
}

/* Makes the counter overflow after @gap events. Counters count upwards, and overflow at zero. */
static __always_inline void sampdrv_slot_set_gap(const struct sampdrv_slot *slot, u64 gap)
{
	sampdrv_msr_write(slot->value_msr, -gap & slot->value_mask);
}

/* Returns the counters in slots that have overflowed, as shown by their top bit being clear. */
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

/* Clears the overflow status of @counters, where there is a register for that. */
static __always_inline void sampdrv_pmu_acknowledge(const struct sampdrv_pmu *pmu, u64 counters)
{
	if (pmu->layout.acknowledge_msr)
		sampdrv_msr_write(pmu->layout.acknowledge_msr, counters);
}

#endif
