/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One CPU's sample counts and event times. The driver keeps these itself; here they are put
 * together from perf's records of loss and throttling, and from reading its events.
 */
#ifndef SAMPLER_PERF_STATS_H
#define SAMPLER_PERF_STATS_H

#include "sampler/perf/counters.h"

struct perf_event_stats {
	uint64_t busy_samples;
	uint64_t throttled_since; /* or 0 */
	uint64_t throttled_time;
};

/* Zeroed, it is empty. The reader of samples keeps the first three, and `busy_samples`. */
struct perf_stats {
	uint64_t arrived;
	uint64_t stored;
	uint64_t filtered;
	uint64_t throttles;
	uint64_t lost[PERF_RING_KINDS];
	struct perf_event_stats events[SAMPDRV_MAX_EVENTS];
};

/* Enters a record of loss or throttling that @counter wrote to @ring, and ignores any other. */
void perf_stats_read(struct perf_stats *stats, const struct perf_ring *ring,
		     const struct perf_counter *counter, const struct perf_event_header *record);

void perf_stats_total(const struct perf_stats *stats, const struct perf_counters *counters,
		      uint32_t cpu, enum sampler_reach reach, struct sampdrv_books *counts);

/* The records of switches that all CPUs have lost. */
uint64_t perf_stats_switches_lost(const struct perf_stats *cpu_stats,
				  const struct perf_counters *counters);

#endif
