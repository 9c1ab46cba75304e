/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Derives figures from the weights of events: CPU time, from the timer or from cycles, and ratios
 * such as CPI. The lead event is the one that ranks rows; see profile_lead_event().
 */
#ifndef PROFILE_METRIC_H
#define PROFILE_METRIC_H

#include "profile/profile.h"

/* Three kinds, each in any of the four combinations of modes. */
#define PROFILE_MAX_RATIOS 12

enum profile_clock_source {
	CLOCK_SOURCE_NONE,
	CLOCK_SOURCE_TIMER,
	CLOCK_SOURCE_MEASURED, /* cycles, at the speeds measured during the run */
	CLOCK_SOURCE_NOMINAL, /* cycles, at the processor's nominal frequency */
};

/* The event that measures CPU time, and how its weights become seconds. */
struct profile_clock {
	enum profile_clock_source source;
	size_t event;
	uint64_t frequency; /* weight for each second */
	bool estimated; /* the event took turns on the counters */
};

struct profile_ratio {
	char title[32]; /* "CPI"; with ":u" or ":k" if there are several of its kind */
	char key[32]; /* "cpi" */
	bool is_percentage;
	bool estimated;
	size_t numerator;
	size_t denominator;
};

/* What some samples amount to. */
struct profile_cost {
	uint64_t samples; /* of the lead event */
	uint64_t weight; /* likewise */
	uint64_t ticks; /* the weight of the event that measures time */
};

struct profile_metrics {
	size_t lead;
	const struct result_event *lead_event; /* zeroed if the result has no events */
	bool lead_is_estimated;
	bool lead_is_time; /* it is the clock's event too */
	struct profile_clock clock;
	struct profile_ratio ratios[PROFILE_MAX_RATIOS];
	size_t ratio_count;
};

struct profile_clock profile_find_clock(const struct profile *profile);
void profile_metrics_init(struct profile_metrics *metrics, const struct profile *profile);

static inline bool profile_measures_time(const struct profile_metrics *metrics, size_t event)
{
	return metrics->clock.source != CLOCK_SOURCE_NONE && metrics->clock.event == event;
}

/* Takes one count for each event. NAN means no answer, or a ratio too uncertain to use. */
double profile_ratio(const struct profile_ratio *ratio, const struct profile_count *counts);

struct profile_cost profile_cost_of(const struct profile_metrics *metrics,
				    const struct profile_sample *sample);

/* The same from one count for each event. */
struct profile_cost profile_cost_of_counts(const struct profile_metrics *metrics,
					   const struct profile_count *counts);

/* @ticks is a weight of the event that measures time. NAN if no event does. */
double profile_seconds(const struct profile_metrics *metrics, uint64_t ticks);

/* CPU time as a percentage of the time in @range that was not paused, or NAN. 100 is one CPU. */
double profile_cpu_use(const struct profile *profile, struct profile_range range, double seconds);

static inline bool profile_cost_is_zero(const struct profile_cost *cost)
{
	return !cost->samples && !cost->ticks;
}

static inline void profile_cost_add(struct profile_cost *sum, const struct profile_cost *cost)
{
	sum->samples += cost->samples;
	sum->weight = profile_add_weights(sum->weight, cost->weight);
	sum->ticks = profile_add_weights(sum->ticks, cost->ticks);
}

/* @part as a percentage of @whole, or NAN. */
double profile_percent(uint64_t part, uint64_t whole);

#endif
