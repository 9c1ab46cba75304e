/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Running the kernel's own unwinder, and checking it where it is known to go wrong. ORC guesses in
 * code that it has no data for, and frame pointers skip the caller of a function that has no frame.
 * A caller that can be recovered is added, and SAMPDRV_FRAME_GAP marks where one may be missing.
 * The context is that of stack.h.
 */
#ifndef SAMPDRV_KERNEL_UNWIND_H
#define SAMPDRV_KERNEL_UNWIND_H

#include "driver/stack/stack_state.h"

/* Helpers of entry code, such as clear_bhb_loop(), make calls within this much of themselves. */
#define SAMPDRV_ENTRY_HELPER_SIZE 256

/* Returns whether there was room. If not, the stack ends as too deep. */
static inline bool sampdrv_add_frame(struct sampdrv_stack *stack, u64 address)
{
	if (stack->kernel_depth == SAMPDRV_MAX_KERNEL_DEPTH) {
		stack->end = SAMPDRV_STACK_TOO_DEEP;
		return false;
	}
	stack->frames[stack->kernel_depth++] = address;
	return true;
}

/* Marks that frames may be missing here. There must be a frame already. */
static inline void sampdrv_add_gap(struct sampdrv_stack *stack)
{
	stack->end = SAMPDRV_STACK_IN_KERNEL;
	if (stack->frames[stack->kernel_depth - 1] != SAMPDRV_FRAME_GAP)
		sampdrv_add_frame(stack, SAMPDRV_FRAME_GAP);
}

/* Reads a word of a kernel stack, which may be in another function's KASAN red zone. */
static inline unsigned long sampdrv_stack_word(unsigned long slot)
{
	return READ_ONCE_NOCHECK(*(unsigned long *)slot);
}

/* Whether a word from @sp up to @end could be a return address. None near @helper counts. */
static inline bool sampdrv_holds_code_address(unsigned long sp, unsigned long end,
					      unsigned long helper)
{
	for (; sp < end; sp += sizeof(long)) {
		unsigned long word = sampdrv_stack_word(sp);

		if (word >= __START_KERNEL_map &&
		    abs((long)(word - helper)) > SAMPDRV_ENTRY_HELPER_SIZE)
			return true;
	}
	return false;
}

/*
 * Adds the callers of the frame at @regs. @is_calling says that @regs are those of a call's return,
 * and not of an interrupted instruction. If it comes to the user's registers, it sets
 * stack->user_regs. Returns whether it got to the end of the stack or to the limit of frames.
 */
bool sampdrv_kernel_unwind(struct sampdrv_stack *stack, struct pt_regs *regs, bool is_calling);

#endif
