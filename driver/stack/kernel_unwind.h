/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_KERNEL_UNWIND_H
#define SAMPDRV_KERNEL_UNWIND_H

#include "driver/stack/stack_state.h"

/* Helpers of entry code, such as clear_bhb_loop(), make calls within this much of themselves. */
#define SAMPDRV_ENTRY_HELPER_SIZE 256

/* Returns whether there was room. */
static inline bool sampdrv_add_frame(struct sampdrv_stack *stack, u64 address)
{
	if (stack->kernel_depth == SAMPDRV_MAX_KERNEL_DEPTH) {
		stack->end = SAMPDRV_STACK_TOO_DEEP;
		return false;
	}
	stack->frames[stack->kernel_depth++] = address;
	return true;
}

static inline void sampdrv_add_gap(struct sampdrv_stack *stack)
{
	stack->end = SAMPDRV_STACK_IN_KERNEL;
	if (stack->frames[stack->kernel_depth - 1] != SAMPDRV_FRAME_GAP)
		sampdrv_add_frame(stack, SAMPDRV_FRAME_GAP);
}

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

bool sampdrv_kernel_unwind(struct sampdrv_stack *stack, struct pt_regs *regs, bool is_calling);

#endif
