/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Choosing when an event's next sample is due. The stream of events is cut into periods. Each
 * period yields one sample, from a random place within it, and the sample's weight is the period's
 * length. Totals are therefore exact to one period, and no loop can stay in step with the sampling.
 *
 *  periods  |-----------x----|--x-------------|---------x------|
 *  gaps                 <------><----------------------->
 *
 * The gap from one sample to the next is what a sampler programs into its counter or timer.
 *
 * Context: the sampler's interrupt, or anywhere while that interrupt cannot come. There is no lock.
 */
#ifndef SAMPDRV_PERIOD_H
#define SAMPDRV_PERIOD_H

#include "driver/base/throttle.h"

/* Haswell and Broadwell miscount with a shorter gap. */
#define SAMPDRV_MIN_GAP 128ULL

/* The periods of one event on one CPU, in events or in nanoseconds. */
struct sampdrv_period {
	u64 requested; /* the length that was asked for */
	u64 shortest; /* the least length that the sampler can keep up with */
	u64 longest; /* half of the longest gap, since a gap can span two periods */
	u64 length; /* of the period whose sample comes next */
	u64 rest; /* what is left of that period after its sample */
};

/* Begins the next period, and returns the gap from the last sample to the next. */
static __always_inline u64 sampdrv_period_next(struct sampdrv_throttle *throttle,
					       struct sampdrv_period *period)
{
	u64 length = clamp(period->requested << throttle->doublings, period->shortest,
			   period->longest);
	u64 gap = period->rest + sampdrv_throttle_random(throttle, length);

	/*
	 * A gap must leave time to return from the interrupt. The lower bound delays about one
	 * sample in 128, and never moves it out of its period.
	 */
	gap = max3(gap, length / 8, SAMPDRV_MIN_GAP);
	period->rest += length - gap;
	period->length = length;
	return gap;
}

/* Like sampdrv_period_next(), when sampling begins and there is no last sample. */
static inline u64 sampdrv_period_first(struct sampdrv_throttle *throttle,
				       struct sampdrv_period *period)
{
	period->rest = 0;
	return sampdrv_period_next(throttle, period);
}

#endif
