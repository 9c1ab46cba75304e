// SPDX-License-Identifier: GPL-2.0-only
#include "driver/stack/kernel_stack.h"

#include <asm/switch_to.h>
#include <asm/unwind.h>
#include <linux/mm_types.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "driver/base/compat.h"
#include "driver/stack/entry.h"
#include "driver/stack/kernel_calls.h"

#define SYSCALL_SIZE 2

/* A BPF program has up to 512 bytes of variables, besides the registers that it saves. */
#define MAX_GUESSED_FRAME 1024

/* Helpers of entry code, such as clear_bhb_loop(), make calls within this much of themselves. */
#define HELPER_SIZE 256

/* Code this soon after the target of a call is taken for that function's. */
#define MAX_FUNCTION_SIZE 8192UL

/* The six registers that a function has to preserve. */
#define MAX_PUSHED_SIZE (6 * sizeof(long))

/* The most stack that the functions which switch tasks use. */
#define MAX_SWITCH_FRAMES 512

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

static void drop_callers(struct sampdrv_stack *stack)
{
	stack->kernel_depth = 1;
	stack->end = SAMPDRV_STACK_WHOLE;
}

static unsigned long stack_word(unsigned long slot)
{
	return READ_ONCE_NOCHECK(*(unsigned long *)slot);
}

/* Whether a word from @sp up to @end could be a return address. None near @helper counts. */
static bool holds_code_address(unsigned long sp, unsigned long end, unsigned long helper)
{
	for (; sp < end; sp += sizeof(long)) {
		unsigned long word = stack_word(sp);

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

/* Assembly may have pushed registers onto its return address, which must then fit both calls. */
static void add_buried_caller(struct sampdrv_stack *stack, struct unwind_state *state,
			      const struct pt_regs *regs, unsigned long next)
{
	unsigned long slot, address;

	for (slot = regs->sp; slot - regs->sp <= MAX_PUSHED_SIZE; slot += sizeof(long)) {
		if (slot == regs->bp || !on_stack(&state->stack_info, (void *)slot, sizeof(long)))
			return;
		address = stack_word(slot);
		if (sampdrv_call_depth(address, regs->ip) < MAX_FUNCTION_SIZE &&
		    sampdrv_call_depth(next, address) < MAX_FUNCTION_SIZE) {
			add_frame(stack, address - 1);
			return;
		}
	}
}

/*
 * Frame pointers pass over the caller of a function that has no frame: one in assembly, or any at
 * its start or its end. Its return address is then on top of the stack, or under the rbp that it
 * has just pushed. A stale one may lie there too. The targets of its call and of the one before
 * @next, which rbp led to, tell which it is.
 */
static void add_passed_caller(struct sampdrv_stack *stack, struct unwind_state *state,
			      const struct pt_regs *regs, unsigned long next)
{
	unsigned long slot = regs->sp, address, in_next;

	if (slot == regs->bp || !on_stack(&state->stack_info, (void *)slot, 2 * sizeof(long)))
		return;
	address = stack_word(slot + (stack_word(slot) == regs->bp ? sizeof(long) : 0));
	in_next = min(sampdrv_call_depth(next, regs->ip), MAX_FUNCTION_SIZE);
	if (!sampdrv_call_ends_at(address)) {
		if (in_next == MAX_FUNCTION_SIZE)
			add_buried_caller(stack, state, regs, next);
		return;
	}
	if (sampdrv_call_depth(address, regs->ip) < in_next ||
	    (in_next == MAX_FUNCTION_SIZE && sampdrv_call_depth(next, address) < MAX_FUNCTION_SIZE))
		add_frame(stack, address - 1);
	else if (in_next == MAX_FUNCTION_SIZE || sampdrv_call_depth(next, address) < in_next)
		add_gap(stack);
}

/*
 * In an interrupt's stub, and wherever its handler has no frame, rbp still marks the interrupted
 * registers, and the unwinder would start beyond them. Returns where to start it instead.
 */
static struct pt_regs *step_to_interrupted(struct sampdrv_stack *stack, struct pt_regs *regs,
					   bool is_calling)
{
	struct pt_regs *interrupted = (void *)(regs->bp - 1);
	unsigned long top[2], stub;

	if (!(regs->bp & 1) || !object_is_on_stack(interrupted) ||
	    !object_is_on_stack(&interrupted->ss + 1) ||
	    (u16)stack_word((unsigned long)&interrupted->cs) != __KERNEL_CS ||
	    stack_word((unsigned long)&interrupted->ip) < __START_KERNEL_map ||
	    copy_from_kernel_nofault(top, (void *)regs->sp, sizeof(top)))
		return regs;
	stub = top[top[0] == regs->bp];
	if (!is_calling && regs->sp != (unsigned long)interrupted && sampdrv_call_ends_at(stub))
		add_frame(stack, stub - 1);
	add_frame(stack, interrupted->ip);
	return interrupted;
}

/* Returns whether the unwinder came to the end of the stack, or else the frames to their limit. */
static bool walk_kernel(struct sampdrv_stack *stack, struct pt_regs *regs, bool is_calling)
{
	struct pt_regs *start = IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) ?
					step_to_interrupted(stack, regs, is_calling) :
					regs;
	const struct pt_regs *interrupted = is_calling && start == regs ? NULL : start;
	const unsigned int first_depth = stack->kernel_depth;
	unsigned long sp = start->sp, address;
	struct unwind_state state;
	bool partial;

	for (unwind_start(&state, current, start, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		struct pt_regs *entry = unwind_get_entry_regs(&state, &partial);

		/* The error stays after a doubtful guess, as it keeps ORC from warning. */
		if (unwind_error(&state) && stack->end == SAMPDRV_STACK_WHOLE) {
			state.error = may_have_skipped(&state, sp);
			if (unwind_error(&state))
				add_gap(stack);
		}
		address = unwind_get_return_address(&state);
		if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) && interrupted)
			add_passed_caller(stack, &state, interrupted, address);
		interrupted = entry;
		if (entry && user_mode(entry)) {
			stack->user_regs = partial ? NULL : entry;
			return true;
		}
		if (!address)
			return entry && !entry->ip;
		if (!add_frame(stack, entry ? address : address - 1))
			return true;
		sp = sampdrv_unwind_sp(&state);
	}
	return !unwind_error(&state) && stack->kernel_depth > first_depth;
}

/* The slot of @address in the top of a stack that need not be one, or 0. */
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

/* For functions that are each called directly. A return address that does not fit may be stale. */
static void add_direct_callers(struct sampdrv_stack *stack, unsigned long slot, unsigned long end)
{
	unsigned long inner = stack->frames[0];

	for (; slot < end; slot += sizeof(long)) {
		unsigned long word = stack_word(slot);

		if (!sampdrv_call_ends_at(word) || sampdrv_call_is_stuffing(word))
			continue;
		if (sampdrv_call_depth(word, inner) >= MAX_FUNCTION_SIZE) {
			add_gap(stack);
			return;
		}
		inner = word - 1;
		add_frame(stack, inner);
	}
}

/*
 * A switch of tasks takes the next one's stack well before it makes that task current, and the
 * unwinder refuses a stack that is not current's. There the frames of the switch end at the return
 * address into the scheduler, which both tasks share. Current's own go on from where it left its
 * stack. Returns false if this is no such moment.
 */
static bool walk_across_switch(struct sampdrv_stack *stack, const struct pt_regs *regs)
{
	struct inactive_task_frame *left = (void *)current->thread.sp;
	struct pt_regs caller = { .sp = (unsigned long)(left + 1), .cs = __KERNEL_CS };
	unsigned long end;

	/* The sampler's own interrupt counts as one. */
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
	add_frame(stack, caller.ip - 1);
	return walk_kernel(stack, &caller, true);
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
	add_frame(stack, caller.ip - 1);
	if (walk_kernel(stack, &caller, true))
		return true;
	drop_callers(stack);
	return false;
}

/*
 * Entry code has no frame pointer, and ORC has no data for parts of it. But nothing has called it,
 * and a helper's return address is just below the saved registers.
 */
static void add_callers(struct sampdrv_stack *stack, struct pt_regs *regs)
{
	unsigned long frame = (unsigned long)sampdrv_entry_frame(regs), slot = frame - sizeof(long);

	if (sampdrv_entry_in_syscall_gap(regs) || (frame && regs->sp >= frame) ||
	    walk_from_thunk(stack, regs) || walk_kernel(stack, regs, false) ||
	    (!frame && stack->kernel_depth <= 2 && walk_across_switch(stack, regs)))
		return;
	if (!frame || holds_code_address(regs->sp, slot, regs->ip)) {
		add_gap(stack);
		return;
	}
	stack->kernel_depth = 1;
	if (stack_word(slot) >= __START_KERNEL_map)
		add_frame(stack, stack_word(slot) - 1);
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
