/* SPDX-License-Identifier: GPL-2.0-only */
/* The unit of an export that has only one: time if the weights measure that, or else events. */
#ifndef EXPORT_MEASURE_H
#define EXPORT_MEASURE_H

#include "base/clock.h"
#include "query/sequence.h"

struct export_measure {
	const char *name; /* "CPU time", "wait time" or the event's */
	uint64_t frequency; /* weight for each second; 0 if it is no time */
	uint64_t carry; /* what rounding has left over, so that totals are exact */
};

static inline struct export_measure export_measure_of(const struct profile_sequence *sequence)
{
	const struct profile_metrics *metrics = &sequence->metrics;

	if (sequence->waits)
		return (struct export_measure){ "wait time", SECOND };
	if (profile_measures_time(metrics, metrics->lead))
		return (struct export_measure){ "CPU time", metrics->clock.frequency };
	return (struct export_measure){ sequence->profile->run->events[metrics->lead].name ?:
						"events" };
}

/* The next @weight in nanoseconds, or as it is. */
static inline uint64_t export_measure_take(struct export_measure *measure, uint64_t weight)
{
	unsigned __int128 scaled = (unsigned __int128)weight * SECOND + measure->carry;

	if (!measure->frequency)
		return weight;
	measure->carry = scaled % measure->frequency;
	return MIN(scaled / measure->frequency, INT64_MAX);
}

/* The same for one that is not part of a total. */
static inline uint64_t export_measure_peek(struct export_measure measure, uint64_t weight)
{
	measure.carry = 0;
	return export_measure_take(&measure, weight);
}

#endif
