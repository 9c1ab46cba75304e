/* SPDX-License-Identifier: GPL-2.0-only */
/* The call stack of an interrupted task. Reading it takes no lock and allocates nothing. */
#ifndef SAMPDRV_STACK_H
#define SAMPDRV_STACK_H

#include "driver/base/ring.h"
#include "driver/code/spaces.h"
#include "driver/stack/stack_state.h"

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
