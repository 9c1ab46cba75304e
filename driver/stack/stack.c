// SPDX-License-Identifier: GPL-2.0-only
#include "driver/stack/stack.h"

#include "driver/stack/copy.h"
#include "driver/stack/kernel_stack.h"
#include "driver/stack/walk.h"
#include "driver/stack/walk_env.h"

bool sampdrv_stack_was_slow_twice(const struct sampdrv_stack *stack)
{
	return stack->counted_time >= 2 * (SAMPDRV_READING_LIMIT / SAMPDRV_SLOW_READS);
}

/* The map of an address space of which nothing is known. Its stacks are copied from the leaf on. */
static const struct sampdrv_code_map unknown_code = { .salt = 2 };

static __always_inline enum sampdrv_stack_end walk_user(struct sampdrv_stack *stack,
							const struct sampdrv_spaces *spaces)
{
	const struct sampdrv_code_map *map = &sampdrv_only_frame_pointers;
	struct sampdrv_walk *walk = &stack->walk;

	walk->frames = stack->frames + stack->kernel_depth;
	if (unlikely(stack->user_regs->cs == __USER32_CS)) {
		walk->frames[walk->depth++] = stack->leaf;
		return SAMPDRV_STACK_32_BIT;
	}
	if (likely(spaces))
		map = sampdrv_spaces_find(spaces, sampdrv_address_space_id(current->mm)) ?:
			      &unknown_code;
	walk->code = map;
	walk->salt = map->salt;
	walk->ip = stack->leaf;
	walk->sp = stack->user_regs->sp;
	walk->bp = stack->user_regs->bp;
	return sampdrv_walk(&stack->walker, walk);
}

/*
 * A context switch loads the next task's page tables while `current` is still the last task, whose
 * memory can then not be read. Linux does not tell modules when that is. But at other times, with
 * interrupts off, the code and the stack are seldom both unreadable.
 */
static noinline bool has_switched_mm(struct sampdrv_stack *stack, const struct pt_regs *regs)
{
	u8 byte;

	return !(regs->flags & X86_EFLAGS_IF) &&
	       !sampdrv_stack_read(stack, &byte, stack->leaf, 1) &&
	       !sampdrv_stack_read(stack, &byte, stack->user_regs->sp, 1);
}

static __always_inline void walk_both(struct sampdrv_stack *stack,
				      const struct sampdrv_spaces *spaces, struct pt_regs *regs)
{
	stack->reading_time = 0;
	stack->counted_time = 0;
	stack->kernel_depth = 0;
	stack->walk.depth = 0;
	stack->user_regs = regs;
	stack->leaf = instruction_pointer(regs);
	if (!user_mode(regs) && !sampdrv_kernel_stack_walk(stack, regs))
		return;
	stack->end = walk_user(stack, spaces);
	if (unlikely(stack->walk.depth == 1) && has_switched_mm(stack, regs))
		stack->end = SAMPDRV_STACK_IN_KERNEL;
}

struct sampdrv_sample *sampdrv_stack_walk_into(struct sampdrv_stack *stack,
					       const struct sampdrv_spaces *spaces,
					       struct pt_regs *regs, struct sampdrv_ring *ring)
{
	struct sampdrv_sample *sample;
	u32 frame_bytes;

	walk_both(stack, spaces, regs);
	frame_bytes = (stack->kernel_depth + stack->walk.depth) * sizeof(u64);
	stack->record_size = sizeof(*sample) + frame_bytes;
	sample = unlikely(stack->end == SAMPDRV_STACK_COPIED) ?
			 sampdrv_stack_reserve_with_copy(stack, ring) :
			 sampdrv_ring_reserve(ring, stack->record_size);
	if (unlikely(!sample))
		return NULL;
	sample->stack_end = stack->end;
	sample->kernel_depth = stack->kernel_depth;
	sample->user_depth = stack->walk.depth;
	memcpy(sample + 1, stack->frames, frame_bytes);
	return sample;
}
