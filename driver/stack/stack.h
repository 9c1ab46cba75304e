/* SPDX-License-Identifier: GPL-2.0-only */
/* The call stack of an interrupted task. Reading it takes no lock and allocates nothing. */
#ifndef SAMPDRV_STACK_H
#define SAMPDRV_STACK_H

#include <linux/ptrace.h>

#include "driver/base/ring.h"
#include "driver/code/spaces.h"
#include "driver/stack/walk.h"

/* Room for one walk at a time. It starts zeroed. */
struct sampdrv_stack {
	enum sampdrv_stack_end end;
	unsigned int kernel_depth;
	u32 record_size;
	u64 reading_time; /* that the last walk spent in user memory, in TSC ticks */
	u64 counted_time; /* of that, towards its limit */
	const struct pt_regs *user_regs; /* or NULL */
	u64 leaf; /* the first user frame */
	struct sampdrv_walk walk;
	u64 frames[SAMPDRV_MAX_KERNEL_DEPTH + SAMPDRV_MAX_USER_DEPTH];
	struct sampdrv_walker walker;
	struct pt_regs entry_regs; /* the user's, where entry code has only some of them saved */
};

struct sampdrv_sample *sampdrv_stack_walk_into(struct sampdrv_stack *stack,
					       const struct sampdrv_spaces *spaces,
					       struct pt_regs *regs, struct sampdrv_ring *ring);

/* Whether the last walk read for longer than one stall could explain. */
bool sampdrv_stack_was_slow_twice(const struct sampdrv_stack *stack);

/*
 * Reserves a sample in @ring, sets *@size, and fills in the stack that @regs lead to and the fields
 * that tell of it. Returns NULL if there is no room. Without @stack the sample has only its leaf,
 * and without @spaces the walk goes by frame pointers alone.
 */
static __always_inline struct sampdrv_sample *
sampdrv_stack_reserve(struct sampdrv_stack *stack, const struct sampdrv_spaces *spaces,
		      struct pt_regs *regs, struct sampdrv_ring *ring, u32 *size)
{
	struct sampdrv_sample *sample;

	if (stack) {
		sample = sampdrv_stack_walk_into(stack, spaces, regs, ring);
		*size = stack->record_size;
		return sample;
	}
	*size = sizeof(*sample);
	sample = sampdrv_ring_reserve(ring, sizeof(*sample));
	if (likely(sample)) {
		sample->stack_end = SAMPDRV_STACK_LEAF_ONLY;
		sample->kernel_depth = 0;
		sample->user_depth = 0;
	}
	return sample;
}

#endif
