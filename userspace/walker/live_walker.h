/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finishing walks in a process's own memory, for samplers whose copies of its stack fall short. That
 * memory is as the sample found it only until the thread runs on, so the sampler has to call
 * live_walker_finish() at once, on the sampled CPU. It does so in a worker, which as a fork of the
 * collector has all the tables of that moment.
 */
#ifndef WALKER_LIVE_WALKER_H
#define WALKER_LIVE_WALKER_H

#include "walker/copy_walk.h"

/* A zeroed one has no processes. */
struct live_walker {
	struct map spaces; /* by pid, a snapshot for each process that needs it */
	bool has_changed; /* since a worker was last made from it */
	uint64_t window_start; /* of the next three counts */
	uint32_t walks;
	uint32_t cut_walks;
	uint32_t waiting_walks; /* that lacked a table, and may yet be cut */
};

void live_walker_deinit(struct live_walker *walker);

/* Counts a walk of a copy. Returns whether enough are being cut short to be worth a worker. */
bool live_walker_count(struct live_walker *walker, struct space *space,
		       const struct sampdrv_sample *sample, enum sampdrv_stack_end end);

/* Forgets the processes that have ended. */
void live_walker_sweep(struct live_walker *walker);

/* A sample's stack, where its copy was not enough. */
struct live_stack {
	uint64_t time;
	uint64_t address_space;
	uint32_t tid;
	enum sampdrv_stack_end end;
	struct unwind_frames frames;
};

/* Of the part that is in use. */
static inline size_t live_stack_size(const struct live_stack *stack)
{
	return offsetof(struct live_stack, frames.addresses) +
	       stack->frames.depth * sizeof(uint64_t);
}

/*
 * For any thread of the worker, each with its own @reader. Returns false if the copy is enough, if
 * memory is not either, or if the thread has moved on.
 */
bool live_walker_finish(const struct live_walker *walker, struct code_reader *reader,
			const struct sampdrv_sample *sample, struct live_stack *stack);

#endif
