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
	return rule->flags & UNWIND_KEEPS_FRAME_POINTER &&
	       (walk->next_link || registers[BP] + 2 * WORD == registers[SP] + rule->cfa.value);
}

enum sampdrv_stack_end walk_step_in_chain(struct walk *walk)
{
	switch (walk->rule->kind) {
	case UNWIND_PLACES:
		return walk_has_link(walk) ? take_from_chain(walk) : SAMPDRV_STACK_SHORT_COPY;
	case UNWIND_OUTERMOST:
		return SAMPDRV_STACK_WHOLE;
	case UNWIND_FRAME_POINTER:
		return take_from_chain(walk);
	case UNWIND_OTHER_STACK:
	case UNWIND_FRAMELESS_SWITCH:
	case UNWIND_SAVED_CONTEXT:
	case UNWIND_MOVABLE_STACK:
		return walk_step_across_switch(walk);
	default:
		return SAMPDRV_STACK_SHORT_COPY;
	}
}
