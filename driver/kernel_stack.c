// SPDX-License-Identifier: GPL-2.0-only
#include "kernel_stack.h"

#include <asm/unwind.h>
#include <linux/mm_types.h>

#include "compat.h"

#define SYSCALL_SIZE 2

/*
 * Only registers that the unwinder arrives at are the user's for certain. In entry code,
 * task_pt_regs() still has those of an earlier entry.
 */
static enum sampdrv_stack_end walk_kernel(struct sampdrv_stack *stack, struct pt_regs *regs)
{
	struct unwind_state state;

	stack->frames[stack->kernel_depth++] = instruction_pointer(regs);
	for (unwind_start(&state, current, regs, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		struct pt_regs *entry = unwind_get_entry_regs(&state,
							      &stack->user_regs_are_partial);
		unsigned long address;

		if (entry && user_mode(entry)) {
			stack->user_regs = entry;
			return SAMPDRV_STACK_WHOLE;
		}
		address = unwind_get_return_address(&state);
		if (!address)
			return entry && !entry->ip ? SAMPDRV_STACK_WHOLE : SAMPDRV_STACK_IN_KERNEL;
		if (stack->kernel_depth == SAMPDRV_MAX_KERNEL_DEPTH)
			return SAMPDRV_STACK_TOO_DEEP;
		stack->frames[stack->kernel_depth++] = entry ? address : address - 1;
	}
	return unwind_error(&state) ? SAMPDRV_STACK_IN_KERNEL : SAMPDRV_STACK_WHOLE;
}

/* An exec has a new address space long before it has a program, or registers for one. */
static bool has_user_stack(const struct task_struct *task)
{
	return task->mm && !(task->flags & SAMPDRV_PF_KERNEL_ONLY) &&
	       (!task->in_execve || task->mm->end_code);
}

bool sampdrv_kernel_stack_walk(struct sampdrv_stack *stack, struct pt_regs *regs)
{
	const struct pt_regs *user;

	stack->user_regs = NULL;
	stack->end = walk_kernel(stack, regs);
	user = stack->user_regs;
	if (!has_user_stack(current))
		return false;
	if (!user) {
		if (stack->end == SAMPDRV_STACK_WHOLE)
			stack->end = SAMPDRV_STACK_IN_KERNEL;
		return false;
	}
	/* A system call may be its function's last instruction. It leaves its end in rcx. */
	stack->leaf = user->ip;
	if (!stack->user_regs_are_partial && user->cx == user->ip && (long)user->orig_ax >= 0)
		stack->leaf -= SYSCALL_SIZE;
	return true;
}
