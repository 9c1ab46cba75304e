/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_PERIOD_H
#define SAMPDRV_PERIOD_H

#include "driver/base/throttle.h"

/* Haswell and Broadwell miscount below this. */
#define SAMPDRV_MIN_GAP 128ULL

/* One event on one CPU. */
struct sampdrv_period {
	u64 requested; /* the length that was asked for */
	u64 shortest; /* that the sampler can keep up with */
	u64 longest; /* half of what the counter can wait for */
	u64 length; /* of the run whose sample is awaited */
	u64 rest; /* of that run, after its sample */
};

/* Begins the next run, and returns the number of events from the last sample to the next. */
static __always_inline u64 sampdrv_period_next(struct sampdrv_throttle *throttle,
					       struct sampdrv_period *period)
{
	u64 length = clamp(period->requested << throttle->doublings, period->shortest,
			   period->longest);
	u64 gap = period->rest + sampdrv_throttle_random(throttle, length);

	/* Time to leave the interrupt. This moves one sample in 128, and keeps it in its run. */
	gap = max3(gap, length / 8, SAMPDRV_MIN_GAP);
	period->rest += length - gap;
	period->length = length;
	return gap;
}

static inline u64 sampdrv_period_first(struct sampdrv_throttle *throttle,
				       struct sampdrv_period *period)
{
	period->rest = 0;
	return sampdrv_period_next(throttle, period);
}

#endif
