/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_PMU_LAYOUT_H
#define SAMPDRV_PMU_LAYOUT_H

#include <linux/types.h>

#define SAMPDRV_FIRST_FIXED 32
#define SAMPDRV_COUNTER_LIMIT 48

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

#endif
