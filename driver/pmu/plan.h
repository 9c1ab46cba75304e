/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Assigning events to counters. Events that do not fit on the counters together are multiplexed:
 * they take turns, in rounds, and each is in at least one round. This only computes, and touches no
 * hardware.
 */
#ifndef SAMPDRV_PMU_PLAN_H
#define SAMPDRV_PMU_PLAN_H

#include <linux/limits.h>

#include "uapi/sampdrv.h"

#define SAMPDRV_NO_COUNTER U8_MAX

struct sampdrv_plan {
	u8 counters[SAMPDRV_MAX_EVENTS]
		   [SAMPDRV_MAX_EVENTS]; /* or SAMPDRV_NO_COUNTER; [round][event] */
	unsigned int round_count;
	u64 used; /* the counters that any round uses */
};

/* @allowed has, for each event, the set of counters that can count it. None may be empty. */
void sampdrv_plan_make(struct sampdrv_plan *plan, const u64 *allowed, unsigned int event_count);

#endif
