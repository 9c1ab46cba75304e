// SPDX-License-Identifier: GPL-2.0-only
#include "driver/stack/kernel_stack.h"

#include <asm/switch_to.h>
#include <linux/mm_types.h>
#include <linux/sched/task_stack.h>

#include "driver/stack/entry.h"
#include "driver/stack/kernel_calls.h"
#include "driver/stack/kernel_unwind.h"

#define SYSCALL_SIZE 2

/* The most stack that the functions which switch tasks use. */
#define MAX_SWITCH_FRAMES 512

static void drop_callers(struct sampdrv_stack *stack)
{
	stack->kernel_depth = 1;
	stack->end = SAMPDRV_STACK_WHOLE;
}

/* Returns where @address is among the words from @sp up, or 0. @sp need not point to a stack. */
static unsigned long find_slot(unsigned long sp, unsigned long address)
{
	unsigned long slot, word;

	for (slot = sp; slot - sp < MAX_SWITCH_FRAMES; slot += sizeof(long)) {
		if (copy_from_kernel_nofault(&word, (void *)slot, sizeof(word)))
			break;
		if (word == address)
			return slot;
	}
	return 0;
}

/*
 * Adds the return addresses from @slot up to @end, for functions that are all called directly. Each
 * must follow a call of the function before it. One that does not may be stale, and leaves a gap.
 */
static void add_direct_callers(struct sampdrv_stack *stack, unsigned long slot, unsigned long end)
{
	unsigned long inner = stack->frames[0];

	for (; slot < end; slot += sizeof(long)) {
		unsigned long word = sampdrv_stack_word(slot);

		if (!sampdrv_call_ends_at(word) || sampdrv_call_is_stuffing(word))
			continue;
		if (sampdrv_call_depth(word, inner) >= SAMPDRV_MAX_FUNCTION_SIZE) {
			sampdrv_add_gap(stack);
			return;
		}
		inner = word - 1;
		sampdrv_add_frame(stack, inner);
	}
}

/*
 * A context switch moves to the next task's stack well before it makes that task current, and the
 * unwinder refuses a stack that is not current's. On that stack, the frames of the switch end at
 * the return address into the scheduler, which is the same for both tasks. Current's own frames go
 * on from where it left its stack. Returns false if @regs are not within such a switch.
 */
static bool walk_across_switch(struct sampdrv_stack *stack, const struct pt_regs *regs)
{
	struct inactive_task_frame *left = (void *)current->thread.sp;
	struct pt_regs caller = { .sp = (unsigned long)(left + 1), .cs = __KERNEL_CS };
	unsigned long end;

	/* The sampler's own interrupt accounts for one level of the hardirq count. */
	if ((regs->flags & X86_EFLAGS_IF) || object_is_on_stack((void *)regs->sp) ||
	    hardirq_count() > HARDIRQ_OFFSET || in_serving_softirq())
		return false;
	caller.ip = READ_ONCE_NOCHECK(left->ret_addr);
	caller.bp = READ_ONCE_NOCHECK(left->bp);
	end = sampdrv_call_ends_at(caller.ip) ? find_slot(regs->sp, caller.ip) : 0;
	if (!end)
		return false;
	drop_callers(stack);
	add_direct_callers(stack, regs->sp, end);
	sampdrv_add_frame(stack, caller.ip - 1);
	return sampdrv_kernel_unwind(stack, &caller, true);
}

/*
 * In a thunk against speculation, ORC has no data, or takes a retpoline's target for its caller.
 * The return address is on top of the stack, or under that target.
 */
static bool walk_from_thunk(struct sampdrv_stack *stack, const struct pt_regs *regs)
{
	struct pt_regs caller;
	unsigned long top[2];
	enum sampdrv_thunk_step step = sampdrv_thunk_step_at(regs->ip);
	bool has_target;

	if (step == SAMPDRV_NO_THUNK ||
	    copy_from_kernel_nofault(top, (void *)regs->sp, sizeof(top)))
		return false;
	has_target = step == SAMPDRV_THUNK_HAS_TARGET ||
		     (step == SAMPDRV_THUNK_RETURNS && !sampdrv_call_ends_at(top[0]));
	/* A tracer's trampoline is no call's end either. */
	if (!sampdrv_call_ends_at(top[has_target]) ||
	    (has_target && step == SAMPDRV_THUNK_RETURNS && !sampdrv_call_is_to_retpoline(top[1])))
		return false;
	caller = (struct pt_regs){ .ip = top[has_target],
				   .sp = regs->sp + (has_target + 1) * sizeof(long),
				   .bp = regs->bp,
				   .cs = __KERNEL_CS };
	sampdrv_add_frame(stack, caller.ip - 1);
	if (sampdrv_kernel_unwind(stack, &caller, true))
		return true;
	drop_callers(stack);
	return false;
}

/*
 * Tries each way to the leaf's callers in turn. Entry code has no frame pointer, and ORC has no
 * data for parts of it. But it has no callers either, and if it has called a helper, the return
 * address is just below the saved registers.
 */
static void add_callers(struct sampdrv_stack *stack, struct pt_regs *regs)
{
	unsigned long frame = (unsigned long)sampdrv_entry_frame(regs), slot = frame - sizeof(long);

	if (sampdrv_entry_in_syscall_gap(regs) || (frame && regs->sp >= frame) ||
	    walk_from_thunk(stack, regs) || sampdrv_kernel_unwind(stack, regs, false) ||
	    (!frame && stack->kernel_depth <= 2 && walk_across_switch(stack, regs)))
		return;
	if (!frame || sampdrv_holds_code_address(regs->sp, slot, regs->ip)) {
		sampdrv_add_gap(stack);
		return;
	}
	stack->kernel_depth = 1;
	if (sampdrv_stack_word(slot) >= __START_KERNEL_map)
		sampdrv_add_frame(stack, sampdrv_stack_word(slot) - 1);
}

/* An exec has a new address space long before it has a program, or registers for one. */
static bool has_user_stack(const struct task_struct *task)
{
	return task->mm && !(task->flags & SAMPDRV_PF_KERNEL_ONLY) &&
	       (!task->in_execve || task->mm->end_code);
}

/*
 * Whether the user's registers were saved by a system call. The syscall instruction leaves its
 * return address in rcx, except under FRED. There the sign is -ENOSYS, which rax holds until the
 * call has a result. An exec leaves that in rax too, but clears the other registers for the new
 * program.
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
	stack->frames[0] = instruction_pointer(regs);
	stack->kernel_depth = 1;
	add_callers(stack, regs);
	if (stack->end == SAMPDRV_STACK_TOO_DEEP || !has_user_stack(current))
		return false;
	user = sampdrv_entry_user_regs(regs, &stack->entry_regs) ?: stack->user_regs;
	if (!user) {
		stack->end = SAMPDRV_STACK_IN_KERNEL;
		return false;
	}
	stack->user_regs = user;
	/*
	 * A system call may be its function's last instruction, so point into it and not after it.
	 */
	stack->leaf = user->ip - (in_system_call(user) ? SYSCALL_SIZE : 0);
	return true;
}
