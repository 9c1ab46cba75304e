/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Context switches from perf, yielded as the driver would have written them. perf tells whether a
 * thread that leaves its CPU could run on, but not what it waits for, nor who wakes it.
 */
#ifndef SAMPLER_PERF_SWITCHES_H
#define SAMPLER_PERF_SWITCHES_H

#include "sampler/perf/stacks.h"
#include "sampler/perf/tasks.h"

struct perf_cpu_switches;

/* Zeroed, it yields nothing. */
struct perf_switches {
	const struct perf_plan *plan;
	struct perf_tasks *tasks; /* with the sink and the time */
	struct perf_cpu_switches *cpus; /* by CPU */
	uint32_t cpu_limit;
};

/* The event that reports switches, once it is enabled. */
struct perf_event_attr perf_switch_attributes(const struct perf_plan *plan);

void perf_switches_init(struct perf_switches *switches, const struct perf_plan *plan,
			struct perf_tasks *tasks, uint32_t cpu_limit);
void perf_switches_deinit(struct perf_switches *switches);

/* Takes any record from @cpu's ring of switches. */
void perf_switches_read(struct perf_switches *switches, uint32_t cpu,
			const struct perf_event_header *record, uint32_t attachment);

/* For a sample in user mode. A thread that was running at the start has had no switch. */
void perf_switches_notice(struct perf_switches *switches, uint32_t cpu,
			  const struct sampdrv_sample *sample);

/* After any sideband record of @cpu: perf does not report a thread's last switch. */
void perf_switches_check_exit(struct perf_switches *switches, uint32_t cpu);

/* Once all that came before a pause or the end has been read. */
void perf_switches_end(struct perf_switches *switches, uint64_t time);

#endif
