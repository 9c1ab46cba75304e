/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The worker that runs a walker/live_walker.h. It has a thread on each CPU, which perf signals at each
 * sample there, and which takes that CPU from the sampled thread for as long as it reads.
 */
#ifndef SAMPLER_PERF_LIVE_H
#define SAMPLER_PERF_LIVE_H

#include "sampler/perf/counters.h"
#include "sampler/perf/stacks.h"

/* While it runs, samples are drained this much later, so that their stacks have come. */
#define PERF_LIVE_LAG MILLISECOND

#define PERF_LIVE_MAX_RATE 1500

/* A thread's first message. Any other is a stack. */
struct perf_greeting {
	uint32_t cpu;
	pid_t tid;
};

/* Set the counters, and zero the rest. */
struct perf_live {
	const struct perf_counters *counters;
	struct worker worker;
	uint32_t attachment; /* the latest when it started */
	size_t silent_threads; /* that have yet to say who they are */
	uint64_t paid_until; /* by when the starts so far will have been worth it */
	uint64_t answer_time; /* of its last stack */
	unsigned int failures; /* workers in a row that gave no stack */
	struct map stacks[2]; /* the newer and the older */
	uint64_t turn_time; /* when the newer began */
	union {
		struct perf_greeting greeting;
		struct live_stack stack;
	} message;
};

void perf_live_deinit(struct perf_live *live);

static inline bool perf_live_runs(const struct perf_live *live)
{
	return live->worker.pid;
}

/* Starts a worker from @walker, unless one runs that knows as much, or it is too soon. */
void perf_live_start(struct perf_live *live, struct live_walker *walker);

/* Before each drain: takes the stacks that have come, and ends a worker that has none to give. */
void perf_live_poll(struct perf_live *live);

/* If the worker has finished the stack of @sample, whose record has @time, puts that in its place. */
void perf_live_complete(const struct perf_live *live, struct perf_stack_sample *sample,
			uint64_t time);

#endif
