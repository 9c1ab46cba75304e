/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Recording the call stack of the current task in a sample: the kernel's frames, then the user's,
 * and a copy of the user's stack if the walk cannot be finished here. uapi/sampdrv_stack.h
 * describes the result.
 *
 * Context: an NMI, an interrupt or a scheduler's hook, always with interrupts off. That is also the
 * RCU read-side critical section for the code maps and unwind tables. Nothing in this folder takes
 * a lock, allocates or faults a page in, and no register or memory of the task is trusted.
 */
#ifndef SAMPDRV_STACK_H
#define SAMPDRV_STACK_H

#include "driver/base/ring.h"
#include "driver/code/spaces.h"
#include "driver/stack/stack_state.h"

/*
 * The part of sampdrv_stack_reserve() that has a @stack. It leaves the size in stack->record_size.
 */
struct sampdrv_sample *sampdrv_stack_walk_into(struct sampdrv_stack *stack,
					       const struct sampdrv_spaces *spaces,
					       struct pt_regs *regs, struct sampdrv_ring *ring);

/* Whether the last walk spent longer reading than one stall of a virtual CPU could explain. */
bool sampdrv_stack_was_slow_twice(const struct sampdrv_stack *stack);

/*
 * Reserves a sample in @ring, and fills in its frames, depths and stack_end from the stack that
 * @regs lead to. Sets *@size, and leaves the other fields and the commit to the caller. Returns
 * NULL if the ring is full. Without @stack the sample has no frames, and without @spaces the walk
 * goes by frame pointers alone.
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
