// SPDX-License-Identifier: GPL-2.0-only
#include "profile/metric.h"

#include <math.h>

#include "base/clock.h"

#define BOTH_MODES (RESULT_EVENT_USER | RESULT_EVENT_KERNEL)

/* The largest standard error, as a part of the ratio, at which that is shown. */
#define MAX_RATIO_ERROR 0.15

static const struct ratio_kind {
	const char *title;
	const char *key;
	const char *numerator;
	const char *denominator;
	bool is_percentage;
} ratio_kinds[] = {
	{ "CPI", "cpi", "cycles", "instructions", false },
	{ "Branch Miss Rate", "branch_miss_rate", "branch-misses", "branches", true },
	{ "Cache Miss Rate", "cache_miss_rate", "cache-misses", "cache-references", true },
};

/* From the most that an event can cover to the least. */
static const struct mode {
	uint32_t flags;
	const char *suffix;
} modes[] = {
	{ BOTH_MODES, "" },
	{ RESULT_EVENT_USER, ":u" },
	{ RESULT_EVENT_KERNEL, ":k" },
	{ 0, ":none" },
};

_Static_assert(ARRAY_SIZE(ratio_kinds) * ARRAY_SIZE(modes) <= PROFILE_MAX_RATIOS, "room for all");

static bool find_event(const struct profile *profile, const char *role, const struct mode *mode,
		       size_t *found)
{
	for (size_t i = 0; i < profile->run->event_count; i++) {
		const struct result_event *event = &profile->run->events[i];

		if (!strcmp(event->role, role) && (event->flags & BOTH_MODES) == mode->flags &&
		    profile_is_counted(profile, i)) {
			*found = i;
			return true;
		}
	}
	return false;
}

struct profile_clock profile_find_clock(const struct profile *profile)
{
	uint64_t measured = profile_measured_frequency(profile);
	uint64_t frequency = measured ?: profile->run->nominal_frequency;
	size_t event;

	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		if (find_event(profile, "cpu-clock", &modes[i], &event))
			return (struct profile_clock){ CLOCK_SOURCE_TIMER, event, SECOND };
		if (frequency && find_event(profile, "cycles", &modes[i], &event))
			return (struct profile_clock){ measured ? CLOCK_SOURCE_MEASURED :
								  CLOCK_SOURCE_NOMINAL,
						       event, frequency };
	}
	return (struct profile_clock){ .source = CLOCK_SOURCE_NONE };
}

static void name_ratio(struct profile_ratio *ratio, const struct ratio_kind *kind,
		       const char *suffix)
{
	snprintf(ratio->title, sizeof(ratio->title), "%s%s", kind->title, suffix);
	snprintf(ratio->key, sizeof(ratio->key), "%s%s", kind->key, suffix);
}

static void add_ratios(struct profile_metrics *metrics, const struct profile *profile,
		       const struct ratio_kind *kind)
{
	size_t first = metrics->ratio_count;

	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		struct profile_ratio ratio = { .is_percentage = kind->is_percentage };

		if (!find_event(profile, kind->numerator, &modes[i], &ratio.numerator) ||
		    !find_event(profile, kind->denominator, &modes[i], &ratio.denominator))
			continue;
		ratio.estimated = profile->events[ratio.numerator].estimated ||
				  profile->events[ratio.denominator].estimated;
		name_ratio(&ratio, kind, modes[i].suffix);
		metrics->ratios[metrics->ratio_count++] = ratio;
	}
	if (metrics->ratio_count == first + 1)
		name_ratio(&metrics->ratios[first], kind, "");
}

void profile_metrics_init(struct profile_metrics *metrics, const struct profile *profile)
{
	size_t lead = profile_lead_event(profile);

	*metrics = (struct profile_metrics){ lead, &profile->run->events[lead],
					     profile->events[lead].estimated,
					     .clock = profile_find_clock(profile) };
	metrics->clock.estimated = profile->events[metrics->clock.event].estimated;
	metrics->lead_is_time = profile_measures_time(metrics, lead);
	for (size_t i = 0; i < ARRAY_SIZE(ratio_kinds); i++)
		add_ratios(metrics, profile, &ratio_kinds[i]);
}

struct profile_cost profile_cost_of(const struct profile_metrics *metrics,
				    const struct profile_sample *sample)
{
	bool leads = sample->event == metrics->lead;
	bool ticks = profile_measures_time(metrics, sample->event);

	return (struct profile_cost){ leads && !sample->is_missing, leads ? sample->weight : 0,
				      ticks ? sample->weight : 0 };
}

struct profile_cost profile_cost_of_counts(const struct profile_metrics *metrics,
					   const struct profile_count *counts)
{
	bool timed = metrics->clock.source != CLOCK_SOURCE_NONE;

	return (struct profile_cost){ counts[metrics->lead].samples, counts[metrics->lead].weight,
				      timed ? counts[metrics->clock.event].weight : 0 };
}

double profile_seconds(const struct profile_metrics *metrics, uint64_t ticks)
{
	if (metrics->clock.source == CLOCK_SOURCE_NONE)
		return NAN;
	return (double)ticks / (double)metrics->clock.frequency;
}

double profile_cpu_use(const struct profile *profile, struct profile_range range, double seconds)
{
	uint64_t sampled = range.end - range.begin - profile_extent_paused(&profile->extent, range);

	return sampled ? 100 * seconds * SECOND / (double)sampled : NAN;
}

double profile_percent(uint64_t part, uint64_t whole)
{
	return whole ? 100 * (double)part / (double)whole : NAN;
}

/* Each count of n samples has a relative variance of 1 / n, and those of a quotient add up. */
double profile_ratio(const struct profile_ratio *ratio, const struct profile_count *counts)
{
	const struct profile_count *above = &counts[ratio->numerator];
	const struct profile_count *below = &counts[ratio->denominator];

	if (!above->samples || !below->samples || !below->events ||
	    sqrt(1 / (double)above->samples + 1 / (double)below->samples) > MAX_RATIO_ERROR)
		return NAN;
	return (ratio->is_percentage ? 100 : 1) * (double)above->events / (double)below->events;
}
