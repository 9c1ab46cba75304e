/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A description of one CPU's performance counters, which hides the differences between vendors,
 * generations and types of core from the rest of the sampler.
 *
 * A counter is known by its bit in the global registers: general counters from 0, and Intel's fixed
 * ones from SAMPDRV_FIRST_FIXED. A set of counters is a mask of those bits.
 */
#ifndef SAMPDRV_PMU_LAYOUT_H
#define SAMPDRV_PMU_LAYOUT_H

#include <linux/types.h>

#define SAMPDRV_FIRST_FIXED 32
#define SAMPDRV_COUNTER_LIMIT 48

struct sampdrv_pmu_layout {
	u64 counters; /* that exist and work */
	u64 general_mask; /* the bits of a general counter's value */
	u64 fixed_mask;
	u64 longest_gap; /* that can be written to any of them */
	u32 select_msr; /* of general counter 0 */
	u32 value_msr;
	u32 reserved_msr; /* the value's address as the kernel's reservation knows it */
	u32 stride; /* from the registers of one general counter to those of the next */
	u32 general_limit; /* no CPU of this machine has more */
	u32 control_msr; /* these three are 0 where there are no global registers */
	u32 status_msr;
	u32 acknowledge_msr;
	u16 max_select;
	u16 cycles_select; /* the event of unhalted cycles */
	bool unmask_first; /* the NMI unmasks LVTPC before it looks at the counters */
	bool unmask_last; /* or after reloading them; no second NMI is raised until then */
};

#endif
