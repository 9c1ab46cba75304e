/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Converts weights for the formats that have a single unit. That is nanoseconds if the lead event
 * measures time, and otherwise the event's own count.
 */
#ifndef EXPORT_MEASURE_H
#define EXPORT_MEASURE_H

#include "base/clock.h"
#include "query/sequence.h"

struct export_measure {
	const char *name; /* "CPU time", "wait time" or the event's */
	uint64_t frequency; /* the weight that makes a second, or 0 if it does not measure time */
	uint64_t carry; /* what rounding has left over, so that totals are exact */
};

static inline struct export_measure export_measure_of(const struct profile_sequence *sequence)
{
	const struct profile_metrics *metrics = &sequence->query->metrics;

	if (sequence->waits)
		return (struct export_measure){ "wait time", SECOND };
	if (metrics->lead_is_time)
		return (struct export_measure){ "CPU time", metrics->clock.frequency };
	return (struct export_measure){ metrics->lead_event->name ?: "events" };
}

/* Converts the next @weight of a series whose sum must be exact. */
static inline uint64_t export_measure_take(struct export_measure *measure, uint64_t weight)
{
	unsigned __int128 scaled = (unsigned __int128)weight * SECOND + measure->carry;

	if (!measure->frequency)
		return weight;
	measure->carry = scaled % measure->frequency;
	return MIN(scaled / measure->frequency, INT64_MAX);
}

/* Converts a @weight that is not part of such a series. */
static inline uint64_t export_measure_peek(struct export_measure measure, uint64_t weight)
{
	measure.carry = 0;
	return export_measure_take(&measure, weight);
}

#endif
