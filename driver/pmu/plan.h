/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_PMU_PLAN_H
#define SAMPDRV_PMU_PLAN_H

#include <linux/limits.h>

#include "uapi/sampdrv.h"

#define SAMPDRV_NO_COUNTER U8_MAX

/* Events that do not fit on the counters together take turns, in rounds. */
struct sampdrv_plan {
	u8 counters[SAMPDRV_MAX_EVENTS][SAMPDRV_MAX_EVENTS]; /* by round, then by event */
	unsigned int round_count;
	u64 used; /* counters, in any round */
};

/* @allowed holds the counters that each event can use, and is not 0 for any. */
void sampdrv_plan_make(struct sampdrv_plan *plan, const u64 *allowed, unsigned int event_count);

#endif
