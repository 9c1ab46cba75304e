// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/stats.h"

#include <time.h>

/* Two events' clocks are read apart at each switch of tasks, so they differ by up to this part. */
#define CLOCK_SLACK 50

struct lost_record {
	struct perf_event_header header;
	uint64_t id;
	uint64_t count;
};

static uint64_t tick_length(void)
{
	struct timespec step = {};

	clock_getres(CLOCK_MONOTONIC_COARSE, &step);
	return step.tv_nsec;
}

/* The kernel stops an event until the next tick. A later notice means that its task had slept. */
static void end_throttling(struct perf_event_stats *event, uint64_t time)
{
	if (event->throttled_since && event->throttled_since < time)
		event->throttled_time += MIN(time - event->throttled_since, tick_length());
	event->throttled_since = 0;
}

void perf_stats_read(struct perf_stats *stats, const struct perf_ring *ring,
		     const struct perf_counter *counter, const struct perf_event_header *record)
{
	if (record->type == PERF_RECORD_LOST)
		stats->lost[ring->kind] += ((const struct lost_record *)record)->count;
	if (record->type != PERF_RECORD_THROTTLE && record->type != PERF_RECORD_UNTHROTTLE)
		return;
	end_throttling(&stats->events[counter->event], ring->time);
	if (record->type == PERF_RECORD_THROTTLE) {
		stats->events[counter->event].throttled_since = ring->time;
		stats->throttles++;
	}
}

/* A throttled event misses its turn as one without a counter does, and is scaled in the same way. */
static struct sampdrv_event_books times_of(const struct perf_stats *stats,
					   const struct perf_counters *counters,
					   const struct perf_reading *totals, size_t event)
{
	uint64_t enabled = totals[PERF_SIDEBAND].running_time,
		 counting = totals[event].running_time;

	if (counters->plan->events->items[event].clock ||
	    counting >= enabled - enabled / CLOCK_SLACK)
		counting = enabled;
	/* Records may be newer than the readings, so throttling is never left to look total. */
	counting -= MIN(stats->events[event].throttled_time, counting - counting / 1000);
	return (struct sampdrv_event_books){ .enabled_time = enabled, .counting_time = counting };
}

/* Unscaled, the count has a time of its own, which began a little earlier than the enabled one. */
static uint64_t count_of(const struct perf_reading *total, const struct sampdrv_event_books *times)
{
	if (times->counting_time != times->enabled_time || !total->running_time)
		return total->count;
	return (unsigned __int128)total->count * times->enabled_time / total->running_time;
}

void perf_stats_total(const struct perf_stats *stats, const struct perf_counters *counters,
		      uint32_t cpu, enum sampler_reach reach, struct sampdrv_books *counts)
{
	const struct perf_plan *plan = counters->plan;
	struct perf_reading totals[PERF_SIDEBAND + 1];

	perf_counters_total(counters, cpu, totals);
	*counts = (struct sampdrv_books){ .size = sizeof(*counts),
					  .cpu = cpu,
					  .flags = SAMPDRV_CPU_RINGS };
	for (size_t i = 0; i < plan->events->count; i++) {
		if (!cpu_mask_has(plan->cpus, cpu))
			break;
		counts->events[i] = times_of(stats, counters, totals, i);
		counts->events[i].busy_weight =
			reach == REACH_CPUS ? (stats->events[i].busy_samples + totals[i].lost) *
						      plan->periods[i] :
					      count_of(&totals[i], &counts->events[i]);
		counts->lost += totals[i].lost;
	}
	/* A notice of loss waits for the next record that fits; a reading, for the next refresh. */
	counts->lost = MAX(counts->lost, stats->lost[SAMPDRV_RING_SAMPLES]);
	counts->sideband_lost = MAX(totals[PERF_SIDEBAND].lost, stats->lost[SAMPDRV_RING_SIDEBAND]);
	counts->taken = stats->arrived + counts->lost;
	counts->stored = stats->stored;
	counts->filtered = stats->filtered;
	counts->throttled = plan->slowed ? counts->taken : stats->throttles;
}

uint64_t perf_stats_switches_lost(const struct perf_stats *cpu_stats,
				  const struct perf_counters *counters)
{
	struct perf_reading totals[PERF_SIDEBAND + 1];
	uint64_t lost = 0;

	for (uint32_t cpu = 0; cpu < counters->rings->cpu_limit; cpu++) {
		perf_counters_total(counters, cpu, totals);
		lost += MAX(totals[PERF_SWITCHES].lost, cpu_stats[cpu].lost[SAMPDRV_RING_SWITCHES]);
	}
	return lost;
}
