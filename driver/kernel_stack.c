// SPDX-License-Identifier: GPL-2.0-only
#include "kernel_stack.h"

#include <asm/unwind.h>
#include <linux/mm_types.h>

#include "compat.h"
#include "entry.h"

#define SYSCALL_SIZE 2

/* A BPF program has up to 512 bytes of variables, besides the registers that it saves. */
#define MAX_GUESSED_FRAME 1024

/* Helpers of entry code, such as clear_bhb_loop(), make calls within this much of themselves. */
#define HELPER_SIZE 256

/* Returns whether there was room. */
static bool add_frame(struct sampdrv_stack *stack, u64 address)
{
	if (stack->kernel_depth == SAMPDRV_MAX_KERNEL_DEPTH) {
		stack->end = SAMPDRV_STACK_TOO_DEEP;
		return false;
	}
	stack->frames[stack->kernel_depth++] = address;
	return true;
}

static void add_gap(struct sampdrv_stack *stack)
{
	stack->end = SAMPDRV_STACK_IN_KERNEL;
	if (stack->frames[stack->kernel_depth - 1] != SAMPDRV_FRAME_GAP)
		add_frame(stack, SAMPDRV_FRAME_GAP);
}

/* Whether a word from @sp up to @end could be a return address. None near @helper counts. */
static bool holds_code_address(unsigned long sp, unsigned long end, unsigned long helper)
{
	for (; sp < end; sp += sizeof(long)) {
		unsigned long word = READ_ONCE_NOCHECK(*(unsigned long *)sp);

		if (word >= __START_KERNEL_map && abs((long)(word - helper)) > HELPER_SIZE)
			return true;
	}
	return false;
}

/*
 * In code that it has no data for, ORC follows rbp, and so passes over the caller of a function
 * that has no frame at that moment. The return address into that caller would lie between @sp and
 * the one that was found.
 */
static bool may_have_skipped(struct unwind_state *state, unsigned long sp)
{
	unsigned long found = sampdrv_unwind_sp(state) - sizeof(long);

	return found - sp > MAX_GUESSED_FRAME ||
	       !on_stack(&state->stack_info, (void *)sp, found - sp) ||
	       holds_code_address(sp, found, 0);
}

/* Returns whether the unwinder came to the end of the stack, or else the frames to their limit. */
static bool walk_kernel(struct sampdrv_stack *stack, struct pt_regs *regs)
{
	unsigned long sp = regs->sp, address;
	struct unwind_state state;
	bool partial;

	for (unwind_start(&state, current, regs, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		struct pt_regs *entry = unwind_get_entry_regs(&state, &partial);

		/* The error stays after a doubtful guess, as it keeps ORC from warning. */
		if (unwind_error(&state) && stack->end == SAMPDRV_STACK_WHOLE) {
			state.error = may_have_skipped(&state, sp);
			if (unwind_error(&state))
				add_gap(stack);
		}
		if (entry && user_mode(entry)) {
			stack->user_regs = partial ? NULL : entry;
			return true;
		}
		address = unwind_get_return_address(&state);
		if (!address)
			return entry && !entry->ip;
		if (!add_frame(stack, entry ? address : address - 1))
			return true;
		sp = sampdrv_unwind_sp(&state);
	}
	return !unwind_error(&state) && stack->kernel_depth > 1;
}

/*
 * Entry code has no frame pointer, and ORC has no data for parts of it. But nothing has called it,
 * and a helper's return address is just below the saved registers.
 */
static void add_callers(struct sampdrv_stack *stack, struct pt_regs *regs)
{
	unsigned long frame = (unsigned long)sampdrv_entry_frame(regs), slot = frame - sizeof(long);

	if (sampdrv_entry_in_syscall_gap(regs) || (frame && regs->sp >= frame) ||
	    walk_kernel(stack, regs))
		return;
	if (!frame || holds_code_address(regs->sp, slot, regs->ip)) {
		add_gap(stack);
		return;
	}
	stack->kernel_depth = 1;
	add_frame(stack, READ_ONCE_NOCHECK(*(unsigned long *)slot) - 1);
}

/* An exec has a new address space long before it has a program, or registers for one. */
static bool has_user_stack(const struct task_struct *task)
{
	return task->mm && !(task->flags & SAMPDRV_PF_KERNEL_ONLY) &&
	       (!task->in_execve || task->mm->end_code);
}

/*
 * The syscall instruction leaves its end in rcx, except under FRED. There -ENOSYS tells, which rax
 * holds until the call has a result; but also when an exec has cleared the rest for a new program.
 */
static bool in_system_call(const struct pt_regs *user)
{
	return (long)user->orig_ax >= 0 &&
	       (user->cx == user->ip ||
		(user->ax == -ENOSYS && (user->cx | user->dx | user->si | user->di)));
}

bool sampdrv_kernel_stack_walk(struct sampdrv_stack *stack, struct pt_regs *regs)
{
	const struct pt_regs *user;

	stack->user_regs = NULL;
	stack->end = SAMPDRV_STACK_WHOLE;
	add_frame(stack, instruction_pointer(regs));
	add_callers(stack, regs);
	if (stack->end == SAMPDRV_STACK_TOO_DEEP || !has_user_stack(current))
		return false;
	user = sampdrv_entry_user_regs(regs, &stack->entry_regs) ?: stack->user_regs;
	if (!user) {
		stack->end = SAMPDRV_STACK_IN_KERNEL;
		return false;
	}
	stack->user_regs = user;
	/* A system call may be its function's last instruction. */
	stack->leaf = user->ip - (in_system_call(user) ? SYSCALL_SIZE : 0);
	return true;
}
