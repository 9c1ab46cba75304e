// SPDX-License-Identifier: GPL-2.0-only
#include "driver/stack/kernel_unwind.h"

#include <asm/unwind.h>
#include <linux/sched/task_stack.h>

#include "driver/stack/kernel_calls.h"

/* A BPF program has up to 512 bytes of variables, besides the registers that it saves. */
#define MAX_GUESSED_FRAME 1024

/* The six registers that a function has to preserve. */
#define MAX_PUSHED_SIZE (6 * sizeof(long))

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
	       sampdrv_holds_code_address(sp, found, 0);
}

/*
 * Assembly may have pushed registers on top of its return address. A word further up is taken for
 * that address if it follows a call of the interrupted function, and lies in the function that the
 * call before @next went to.
 */
static void add_buried_caller(struct sampdrv_stack *stack, struct unwind_state *state,
			      const struct pt_regs *regs, unsigned long next)
{
	unsigned long slot, address;

	for (slot = regs->sp; slot - regs->sp <= MAX_PUSHED_SIZE; slot += sizeof(long)) {
		if (slot == regs->bp || !on_stack(&state->stack_info, (void *)slot, sizeof(long)))
			return;
		address = sampdrv_stack_word(slot);
		if (sampdrv_call_depth(address, regs->ip) < SAMPDRV_MAX_FUNCTION_SIZE &&
		    sampdrv_call_depth(next, address) < SAMPDRV_MAX_FUNCTION_SIZE) {
			sampdrv_add_frame(stack, address - 1);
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
	address = sampdrv_stack_word(slot +
				     (sampdrv_stack_word(slot) == regs->bp ? sizeof(long) : 0));
	in_next = min(sampdrv_call_depth(next, regs->ip), SAMPDRV_MAX_FUNCTION_SIZE);
	if (!sampdrv_call_ends_at(address)) {
		if (in_next == SAMPDRV_MAX_FUNCTION_SIZE)
			add_buried_caller(stack, state, regs, next);
		return;
	}
	if (sampdrv_call_depth(address, regs->ip) < in_next ||
	    (in_next == SAMPDRV_MAX_FUNCTION_SIZE &&
	     sampdrv_call_depth(next, address) < SAMPDRV_MAX_FUNCTION_SIZE))
		sampdrv_add_frame(stack, address - 1);
	else if (in_next == SAMPDRV_MAX_FUNCTION_SIZE ||
		 sampdrv_call_depth(next, address) < in_next)
		sampdrv_add_gap(stack);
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
	    (u16)sampdrv_stack_word((unsigned long)&interrupted->cs) != __KERNEL_CS ||
	    sampdrv_stack_word((unsigned long)&interrupted->ip) < __START_KERNEL_map ||
	    copy_from_kernel_nofault(top, (void *)regs->sp, sizeof(top)))
		return regs;
	stub = top[top[0] == regs->bp];
	if (!is_calling && regs->sp != (unsigned long)interrupted && sampdrv_call_ends_at(stub))
		sampdrv_add_frame(stack, stub - 1);
	sampdrv_add_frame(stack, interrupted->ip);
	return interrupted;
}

bool sampdrv_kernel_unwind(struct sampdrv_stack *stack, struct pt_regs *regs, bool is_calling)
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

		/*
		 * ORC sets its error when it guesses, and goes on. After a doubtful guess the error
		 * is left set, which keeps ORC from warning about what follows.
		 */
		if (unwind_error(&state) && stack->end == SAMPDRV_STACK_WHOLE) {
			state.error = may_have_skipped(&state, sp);
			if (unwind_error(&state))
				sampdrv_add_gap(stack);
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
		if (!sampdrv_add_frame(stack, entry ? address : address - 1))
			return true;
		sp = sampdrv_unwind_sp(&state);
	}
	return !unwind_error(&state) && stack->kernel_depth > first_depth;
}
