// SPDX-License-Identifier: GPL-2.0-only
/*
 * Steps from one stack to another, as from Go's system stack to a goroutine's. The frame pointer
 * mostly leads there. But Go moves a goroutine's stack without adjusting the frame pointers on the
 * system stack, and another goroutine may then run in the old memory. Where that can happen, the
 * step goes by what Go has saved for its own way back. That needs the process's memory, so a walk
 * in a copy ends there.
 */
#include "unwind/walk_parts.h"

/* The rule for another address in the file that the step began in. */
static const struct unwind_rule *rule_at(const struct walk *walk, uint64_t address)
{
	return unwind_table_find(walk->table, address - walk->bias);
}

/* The link was that of the switching function's caller, so the step has passed that caller by. */
static enum sampdrv_stack_end add_passed_caller(struct walk *walk)
{
	struct unwind_frames *frames = walk->frames;
	const struct unwind_rule *site = rule_at(walk,
						 walk->state.registers[IP] - 1 + UNWIND_CALL_SITES);

	if (site->kind != UNWIND_CALLS_SWITCHER) {
		if (frames->depth < 2)
			return SAMPDRV_STACK_NO_RULE;
		site = rule_at(walk, frames->addresses[frames->depth - 2] + UNWIND_CALL_SITES);
		if (site->kind != UNWIND_RUN_BY_SWITCHER)
			return SAMPDRV_STACK_NO_RULE;
	}
	if (frames->depth == SAMPDRV_MAX_USER_DEPTH)
		return SAMPDRV_STACK_TOO_DEEP;
	frames->addresses[frames->depth++] = walk->bias + (uint32_t)site->cfa.value;
	return UNWIND_OK;
}

/* Nothing can check a stale link: another goroutine may be in the same call at the same depth. */
static enum sampdrv_stack_end cross_by_link(struct walk *walk, bool has_frame, bool may_be_stale)
{
	if (may_be_stale)
		return SAMPDRV_STACK_SHORT_COPY;
	return walk_follow_link(walk) ?: has_frame ? UNWIND_OK : add_passed_caller(walk);
}

/* At @frame is the return address, or with @has_frame the caller's rbp and then that. */
static enum sampdrv_stack_end return_from(struct walk *walk, uint64_t frame, bool has_frame)
{
	uint64_t ip;

	if (has_frame) {
		walk->state.registers[BP] = frame;
		walk->state.known |= 1U << BP;
		return walk_follow_link(walk);
	}
	return unwind_read(&walk->state, frame, &ip, WORD) ?:
		       walk_enter_caller(walk, frame + WORD, ip);
}

/* See SAMPDRV_RULE_MOVABLE_STACK. A copy never has the stack's bounds. */
static enum sampdrv_stack_end step_to_movable_stack(struct walk *walk)
{
	const struct unwind_state *state = &walk->state;
	const uint32_t value = walk->rule->cfa.value;
	const bool has_frame = value & UNWIND_MOVABLE_HAS_FRAME;
	const uint64_t slot = state->registers[SP] + (value & UNWIND_MOVABLE_WORDS) * WORD;
	uint64_t saved[2], top;

	if (walk->next_link || unwind_read(state, slot, saved, sizeof(saved)) ||
	    unwind_read(state, saved[1] + WORD, &top, WORD))
		return cross_by_link(walk, has_frame, walk->rule->flags & UNWIND_BP_MAY_BE_STALE);
	return return_from(walk, top - saved[0], has_frame);
}

/* See SAMPDRV_RULE_SAVED_CONTEXT. @context is its rsp and rip, or 0 if there is no goroutine. */
static bool find_context(const struct walk *walk, uint64_t context[2])
{
	const uint32_t path = walk->rule->cfa.value & ~SAMPDRV_CONTEXT_FLAGS;
	const struct unwind_state *state = &walk->state;
	uint64_t pointer;

	context[0] = context[1] = 0;
	return !unwind_register(state, SAMPDRV_REGISTER_R14, &pointer) &&
	       !unwind_read(state, pointer + (path >> 16 & 0xff) * WORD, &pointer, WORD) &&
	       !unwind_read(state, pointer + (path >> 8 & 0xff) * WORD, &pointer, WORD) &&
	       (!pointer || !unwind_read(state, pointer + (path & 0xff) * WORD, context, 2 * WORD));
}

/* Only some closures let the stack be moved, and for the others the link is cheaper. */
static enum sampdrv_stack_end step_out_of_closure(struct walk *walk)
{
	const struct unwind_frames *frames = walk->frames;
	const bool has_frame = walk->rule->cfa.value & SAMPDRV_CONTEXT_HAS_FRAME;
	const struct unwind_rule *closure =
		frames->depth < 2 ? walk->rule :
				    rule_at(walk, frames->addresses[frames->depth - 2]);
	const bool may_be_stale = (walk->rule->flags | closure->flags) & UNWIND_BP_MAY_BE_STALE;
	uint64_t context[2];

	if (may_be_stale && find_context(walk, context) && context[0])
		return return_from(walk, context[0], has_frame);
	return cross_by_link(walk, has_frame, may_be_stale);
}

static enum sampdrv_stack_end step_to_context(struct walk *walk)
{
	uint64_t context[2];

	if (walk->rule->cfa.value & SAMPDRV_CONTEXT_IN_CALL)
		return step_out_of_closure(walk);
	if (!find_context(walk, context))
		return SAMPDRV_STACK_SHORT_COPY;
	return context[0] ? walk_enter_caller(walk, context[0], context[1]) : SAMPDRV_STACK_WHOLE;
}

enum sampdrv_stack_end walk_step_across_switch(struct walk *walk)
{
	walk->has_switched = true;
	walk->bias = walk->frames->addresses[walk->frames->depth - 1] - walk->offset;
	if (walk->rule->kind == UNWIND_SAVED_CONTEXT)
		return step_to_context(walk);
	if (walk->rule->kind == UNWIND_MOVABLE_STACK)
		return step_to_movable_stack(walk);
	return cross_by_link(walk, walk->rule->kind == UNWIND_OTHER_STACK, false);
}
