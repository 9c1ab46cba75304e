/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of driverless.h share. */
#ifndef SAMPLER_PERF_PARTS_H
#define SAMPLER_PERF_PARTS_H

#include "sampler/perf/enclosure.h"
#include "sampler/perf/live.h"
#include "sampler/perf/moves.h"
#include "sampler/perf/stats.h"
#include "sampler/perf/switches.h"

struct driverless {
	struct sampler sampler;
	struct sampler_operations operations;
	struct perf_reader reader;
	struct perf_plan plan;
	struct perf_counters counters;
	struct perf_cgroups cgroups;
	struct perf_enclosure enclosure;
	struct perf_tasks tasks;
	struct perf_moves moves;
	struct perf_switches switches;
	struct perf_live live;
	struct perf_stats *cpu_stats; /* by CPU */
	bool keeps_idle; /* pid 0 is the idle task and no other, and its samples mean something */
	bool stopped;
	int64_t clock_offset;
	uint64_t pause_time;
	uint64_t time_asleep; /* the machine's, when last seen */
	uint64_t next_refresh; /* 0 until the start */
	uint64_t next_look; /* for CPUs that have returned */
	bool cpu_returned; /* and the next drain has yet to catch up */
	bool lost_sideband; /* likewise */
	struct perf_rings rings;
	struct perf_stack_sample latest;
};

/* records.c: yields one of perf's records, if it is about a target. */
void driverless_read_record(struct perf_reader *reader, const struct perf_ring *ring,
			    const struct perf_event_header *record);

#endif
