// SPDX-License-Identifier: GPL-2.0-only
#include "driver/pmu/plan.h"

#include <linux/bitmap.h>
#include <linux/string.h>

/* Of @events, the one with the fewest counters to choose from; the earliest, if several. */
static unsigned int most_constrained(unsigned long events, const u64 *allowed)
{
	unsigned int event, best = __ffs(events);

	for_each_set_bit(event, &events, SAMPDRV_MAX_EVENTS) {
		if (hweight64(allowed[event]) < hweight64(allowed[best]))
			best = event;
	}
	return best;
}

/*
 * Places those of @events that fit, and returns the rest. Each takes its highest counter: that is
 * a fixed one if it has any, and constraints favour the low ones.
 */
static unsigned long place(u8 *counters, u64 *taken, unsigned long events, const u64 *allowed)
{
	unsigned long left_out = 0;

	while (events) {
		unsigned int event = most_constrained(events, allowed);
		u64 choices = allowed[event] & ~*taken;

		events &= ~BIT(event);
		if (!choices) {
			left_out |= BIT(event);
			continue;
		}
		counters[event] = __fls(choices);
		*taken |= BIT_ULL(counters[event]);
	}
	return left_out;
}

void sampdrv_plan_make(struct sampdrv_plan *plan, const u64 *allowed, unsigned int event_count)
{
	unsigned long all = GENMASK(event_count - 1, 0), waiting = all;

	memset(plan->counters, SAMPDRV_NO_COUNTER, sizeof(plan->counters));
	plan->round_count = 0;
	plan->used = 0;

	/*
	 * Each round places at least one event that has had no turn yet. Counters that are left
	 * over go to the other events.
	 */
	while (waiting) {
		u8 *counters = plan->counters[plan->round_count++];
		unsigned long others = all & ~waiting;
		u64 taken = 0;

		waiting = place(counters, &taken, waiting, allowed);
		place(counters, &taken, others, allowed);
		plan->used |= taken;
	}
}
