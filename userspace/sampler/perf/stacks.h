/* SPDX-License-Identifier: GPL-2.0-only */
/* Call stacks from perf: the kernel's chain, and the user's registers with a dump of the stack. */
#ifndef SAMPLER_PERF_STACKS_H
#define SAMPLER_PERF_STACKS_H

#include "sampler/perf/attributes.h"
#include "walker/live_walker.h"

/* A record's size has 16 bits, and the kernel does not leave room for all its other fields. */
#define PERF_MAX_DUMP_SIZE (62 << 10)

/* A sample, with room for all that may follow it. */
struct perf_stack_sample {
	struct sampdrv_sample sample;
	uint64_t frames[SAMPDRV_MAX_KERNEL_DEPTH + 1];
	uint8_t copy[sizeof(struct sampdrv_stack_copy) + PERF_MAX_DUMP_SIZE];
	struct sampdrv_section section;
	uint64_t chain[SAMPDRV_MAX_CHAIN_DEPTH];
};

/*
 * Makes @plan ask for stacks. perf takes a dump's full size from the ring however shallow the
 * stack is, so that size is the largest at which rings of @ring_size outlast a late reader.
 */
void perf_plan_stacks(struct perf_plan *plan, size_t ring_size);

/* Adds the stack in @record, whose event has stacks, to the leaf that `sample` describes. */
void perf_stack_read(struct perf_stack_sample *out, const struct perf_plan *plan,
		     const struct perf_sample *record);

/* Puts the frames that were found in its thread's memory in the place of its copy. */
void perf_stack_complete(struct perf_stack_sample *out, const struct live_stack *stack);

#endif
