/* SPDX-License-Identifier: GPL-2.0-only */
/* What driverless.c, drain.c and records.c share. */
#ifndef SAMPLER_PERF_PARTS_H
#define SAMPLER_PERF_PARTS_H

#include "sampler/perf/common_cgroup.h"
#include "sampler/perf/live.h"
#include "sampler/perf/moves.h"
#include "sampler/perf/stats.h"
#include "sampler/perf/switches.h"

/* After a target has started, drains come fast for this long: its child may leave the cgroup. */
#define FAST_DRAIN_TIME (200 * MILLISECOND)

struct driverless {
	struct sampler sampler;
	struct sampler_operations operations;
	struct perf_plan plan;
	struct perf_counters counters;
	struct perf_cgroups cgroups;
	struct perf_common_cgroup common_cgroup;
	struct perf_tasks tasks;
	struct perf_moves moves;
	struct perf_switches switches;
	struct perf_live live;
	struct perf_stats *cpu_stats; /* by CPU */
	bool keeps_idle; /* pid 0 is the idle task and no other, and its samples mean something */
	bool stopped;
	uint64_t pause_time;
	uint64_t time_asleep; /* the machine's, when last seen */
	uint64_t next_refresh; /* 0 until the start */
	uint64_t next_look; /* for CPUs that have returned */
	bool cpu_returned; /* and the next drain has yet to catch up */
	bool lost_sideband; /* likewise */
	struct perf_rings rings;
	struct perf_stack_sample latest;
};

static inline struct driverless *driverless_of(struct sampler *sampler)
{
	return container_of(sampler, struct driverless, sampler);
}

/* drain.c */
void driverless_drain(struct sampler *sampler, struct record_sink *sink);

/* How long the machine has been suspended since it booted. */
uint64_t driverless_time_asleep(void);

/* Reopens the events of the CPUs that have come online or woken from sleep. */
void driverless_look_for_cpus(struct driverless *self);

/* Begins to sample a process that has joined the family. @context is the sampler's structure. */
void driverless_add_member(void *context, uint32_t pid);
MUST_CHECK struct error *driverless_attach_common(struct driverless *self);

/* records.c: yields one of perf's records, if it is about a target. */
perf_reader driverless_read_record;

#endif
