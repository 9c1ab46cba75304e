// SPDX-License-Identifier: GPL-2.0-only
/*
 * Frame pointers link one stack to another, where a copy holds only one. So a sample also has the
 * chain of return addresses that they led to, and a walk can go on in that while every frame is
 * known to keep a frame pointer.
 */
#include "unwind/walk_parts.h"

static enum sampdrv_stack_end take_from_chain(struct walk *walk)
{
	const struct unwind_source *source = walk->source;

	if (walk->next_link >= source->chain_depth)
		return SAMPDRV_STACK_SHORT_COPY;
	walk->state.known = 0;
	return walk_enter_caller(walk, 0, source->chain[walk->next_link++]) ?
		       SAMPDRV_STACK_SHORT_COPY :
		       UNWIND_OK;
}

/* The chain began at the copy's rbp, and is of use only if it went through @bp. */
static enum sampdrv_stack_end enter_chain(struct walk *walk, uint64_t bp)
{
	uint64_t link = walk->source->copy->registers[BP];

	for (size_t i = 0; i < walk->source->chain_depth; i++) {
		if (link == bp) {
			walk->next_link = i;
			return take_from_chain(walk);
		}
		if (unwind_read(&walk->state, link, &link, sizeof(link)))
			break;
	}
	return SAMPDRV_STACK_SHORT_COPY;
}

/* Nothing says what such code did with the other registers. */
enum sampdrv_stack_end walk_follow_link(struct walk *walk)
{
	uint64_t bp, link[2];

	if (walk->next_link)
		return take_from_chain(walk);
	if (unwind_register(&walk->state, BP, &bp) || bp < PAGE || bp % WORD)
		return SAMPDRV_STACK_NO_RULE;
	if (unwind_read(&walk->state, bp, link, sizeof(link)))
		return enter_chain(walk, bp);
	walk->state.registers[BP] = link[0];
	walk->state.known = (walk->state.known & UNWIND_THREAD_REGISTER_BIT) | 1U << BP;
	return walk_enter_caller(walk, bp + sizeof(link), link[1]) ? SAMPDRV_STACK_NO_RULE :
								     UNWIND_OK;
}

bool walk_has_link(const struct walk *walk)
{
	const struct unwind_rule *rule = walk->rule;
	const struct unwind_place *bp = &rule->saved[UNWIND_SAVED_BP];
	const uint64_t *registers = walk->state.registers;

	if (rule->cfa.kind != UNWIND_REGISTER || bp->kind != UNWIND_AT_CFA ||
	    bp->value != -2 * (int)WORD)
		return false;
	if (rule->cfa.base == BP)
		return rule->cfa.value == 2 * WORD;
	return rule->keeps_frame_pointer &&
	       (walk->next_link || registers[BP] + 2 * WORD == registers[SP] + rule->cfa.value);
}

static bool find_call_site(const struct walk *walk, uint64_t address, enum unwind_rule_kind kind,
			   uint64_t *site)
{
	uint64_t bias = walk->frames->addresses[walk->frames->depth - 1] - walk->offset;
	const struct unwind_rule *rule = unwind_table_find(walk->table,
							   address - bias + UNWIND_CALL_SITES);

	*site = bias + (uint32_t)rule->cfa.value;
	return rule->kind == kind;
}

/* The link was that of the switching function's caller, so the step has passed that caller by. */
static enum sampdrv_stack_end add_passed_caller(struct walk *walk)
{
	struct unwind_frames *frames = walk->frames;
	uint64_t site;

	if (!find_call_site(walk, walk->state.registers[IP] - 1, UNWIND_CALLS_SWITCHER, &site) &&
	    (frames->depth < 2 || !find_call_site(walk, frames->addresses[frames->depth - 2],
						  UNWIND_RUN_BY_SWITCHER, &site)))
		return SAMPDRV_STACK_NO_RULE;
	if (frames->depth == SAMPDRV_MAX_USER_DEPTH)
		return SAMPDRV_STACK_TOO_DEEP;
	frames->addresses[frames->depth++] = site;
	return UNWIND_OK;
}

static enum sampdrv_stack_end cross_by_link(struct walk *walk, bool has_frame)
{
	enum sampdrv_stack_end end = walk_follow_link(walk);

	walk->has_switched = true;
	return !end && !has_frame ? add_passed_caller(walk) : end;
}

enum sampdrv_stack_end walk_step_across_switch(struct walk *walk)
{
	return cross_by_link(walk, walk->rule->kind != UNWIND_FRAMELESS_SWITCH);
}

/* See SAMPDRV_RULE_MOVABLE_STACK. A copy never has the stack's bounds. */
static bool find_movable_frame(const struct walk *walk, uint64_t *frame)
{
	const struct unwind_state *state = &walk->state;
	uint64_t slot = state->registers[SP] +
			(walk->rule->cfa.value & UNWIND_MOVABLE_WORDS) * WORD;
	uint64_t saved[2], top;

	if (walk->next_link || unwind_read(state, slot, saved, sizeof(saved)) ||
	    unwind_read(state, saved[1] + WORD, &top, WORD))
		return false;
	*frame = top - saved[0];
	return true;
}

/* After a move, rbp still points into the old stack, where another goroutine may be by now. */
enum sampdrv_stack_end walk_step_to_movable_stack(struct walk *walk)
{
	const bool has_frame = walk->rule->cfa.value & UNWIND_MOVABLE_HAS_FRAME;
	uint64_t frame, ip;

	walk->has_switched = true;
	if (!find_movable_frame(walk, &frame))
		return walk->rule->cfa.value & UNWIND_MOVABLE_STAYS ?
			       cross_by_link(walk, has_frame) :
			       SAMPDRV_STACK_SHORT_COPY;
	if (has_frame) {
		walk->state.registers[BP] = frame;
		walk->state.known |= 1U << BP;
		return walk_follow_link(walk);
	}
	return unwind_read(&walk->state, frame, &ip, WORD) ?:
		       walk_enter_caller(walk, frame + WORD, ip);
}

enum sampdrv_stack_end walk_step_in_chain(struct walk *walk)
{
	switch (walk->rule->kind) {
	case UNWIND_PLACES:
		return walk_has_link(walk) ? take_from_chain(walk) : SAMPDRV_STACK_SHORT_COPY;
	case UNWIND_FRAME_POINTER:
		return take_from_chain(walk);
	case UNWIND_OTHER_STACK:
	case UNWIND_FRAMELESS_SWITCH:
		return walk_step_across_switch(walk);
	case UNWIND_MOVABLE_STACK:
		return walk_step_to_movable_stack(walk);
	case UNWIND_OUTERMOST:
		return SAMPDRV_STACK_WHOLE;
	default:
		return SAMPDRV_STACK_SHORT_COPY;
	}
}
