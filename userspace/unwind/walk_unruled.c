// SPDX-License-Identifier: GPL-2.0-only
/*
 * Code that no table describes, such as generated code. If it has set up no frame, rbp is some
 * caller's, and a step by it would skip that caller and still look whole. Then the return address
 * lies between rsp and rbp, so where no address of code does, the frame is proved. Otherwise the
 * code itself has to tell.
 */
#include "unwind/walk_parts.h"

/* As in the driver: a frame pointer further off than this is some other value. */
#define MAX_FRAME_SIZE (8ULL << 20)

/* How far above rsp a return address is looked for: with a frame pointer, and without. */
#define PROOF_REACH (64ULL << 10)
#define SEARCH_REACH 256
#define MAX_SCANNED_WORDS 16384 /* in one walk */

/* A wrong rule may lead to a 0 too, but then a return address is seldom further above it. */
#define TOP_REACH 512

/* Code whose caller a table can find. Generated code mostly calls its own kind. */
static bool is_native(struct walk *walk, uint64_t address)
{
	const struct unwind_table *table;
	uint64_t offset;
	enum unwind_finding finding = walk->code->find(walk->code, address - 1, &table, &offset);

	return finding == UNWIND_NO_TABLE ||
	       (finding == UNWIND_FOUND && unwind_table_find(table, offset)->kind == UNWIND_PLACES);
}

/*
 * The first slot from @start whose word passes @test, or cannot be looked at: it is beyond the copy
 * or beyond the walk's limit. Returns @end if there is none.
 */
static uint64_t find_slot(struct walk *walk, uint64_t start, uint64_t end,
			  bool (*test)(struct walk *, uint64_t))
{
	for (uint64_t word; start < end; start += WORD)
		if (walk->scanned_words++ >= MAX_SCANNED_WORDS ||
		    unwind_read(&walk->state, start, &word, WORD) || test(walk, word))
			return start;
	return end;
}

static bool is_not_zero(struct walk *walk __attribute__((unused)), uint64_t word)
{
	return word;
}

/* In a copy, a page that was absent is all zeros. */
bool walk_is_at_top(struct walk *walk, uint64_t cfa)
{
	uint64_t below = MAX((cfa - WORD) / PAGE * PAGE,
			     walk->state.registers[SP] - (walk->interrupted ? 0 : WORD));
	uint64_t above = find_slot(walk, cfa, cfa + TOP_REACH, walk_is_code), word;

	return !(cfa % (2 * WORD)) && find_slot(walk, below, cfa, is_not_zero) != cfa &&
	       walk->scanned_words <= MAX_SCANNED_WORDS &&
	       (above == cfa + TOP_REACH || unwind_read(&walk->state, above, &word, WORD));
}

/* Returns false if the copy of rsp, which is in memory, cannot be had. */
static bool load_cfa(struct walk *walk, const struct frame *frame, struct unwind_place *cfa)
{
	uint64_t value;

	if (unwind_register(&walk->state, cfa->base, &value) ||
	    unwind_read(&walk->state, value + frame->slot, &value, WORD))
		return false;
	value += frame->offset - walk->state.registers[SP];
	*cfa = (struct unwind_place){ UNWIND_REGISTER, SP, 0, (int32_t)value };
	return value <= MAX_FRAME_SIZE;
}

/* Leaves the walk as it was if it returns SAMPDRV_STACK_NO_RULE. */
static enum sampdrv_stack_end step_by_code(struct walk *walk, struct frame frame)
{
	const struct walk before = *walk;
	enum sampdrv_stack_end end;

	if (!frame_is_known(&frame))
		return SAMPDRV_STACK_NO_RULE;
	/* Either the call does not return and another function follows, or it is assembly's. */
	if (!walk->interrupted && frame_equals(&frame, &frame_at_entry)) {
		if (walk->rule->kind != UNWIND_NONE)
			return SAMPDRV_STACK_NO_RULE;
		walk->sure_depth = walk->sure_depth ?: walk->frames->depth;
	}
	walk->traced = frame_rule(&frame);
	if (!frame.depth && frame.copy == FRAME_COPY_IN_MEMORY &&
	    !load_cfa(walk, &frame, &walk->traced.cfa))
		return SAMPDRV_STACK_NO_RULE;
	walk->rule = &walk->traced;
	end = walk_step_by_places(walk);
	if (end == SAMPDRV_STACK_SHORT_COPY ||
	    (!end && walk_is_code(walk, walk->state.registers[IP])))
		return end;
	*walk = before;
	return SAMPDRV_STACK_NO_RULE;
}

/* Takes the first address of code above rsp for the return address, on probation. */
static enum sampdrv_stack_end step_by_search(struct walk *walk)
{
	uint64_t sp = walk->state.registers[SP], ip;
	uint64_t slot = find_slot(walk, sp, sp + SEARCH_REACH, walk_is_code);

	if (slot == sp + SEARCH_REACH || walk->scanned_words > MAX_SCANNED_WORDS ||
	    unwind_read(&walk->state, slot, &ip, WORD) || !is_native(walk, ip))
		return SAMPDRV_STACK_NO_RULE;
	walk->sure_depth = walk->sure_depth ?: walk->frames->depth;
	walk->state.known &= slot - sp > WORD ? 0 : 1U << BP;
	return walk_enter_caller(walk, slot + WORD, ip);
}

/*
 * Frames are full of stale return addresses. One is likely to be live at the very top, where a
 * function is being entered or left, and if it is to native code when the frame pointer's is too.
 */
static bool is_in_doubt(struct walk *walk, uint64_t slot, uint64_t bp, uint64_t caller)
{
	if (walk->scanned_words > MAX_SCANNED_WORDS ||
	    (walk->interrupted && slot - walk->state.registers[SP] <= WORD))
		return true;
	return is_native(walk, caller) && find_slot(walk, slot, bp, is_native) != bp;
}

enum sampdrv_stack_end walk_step_without_rule(struct walk *walk)
{
	uint64_t sp = walk->state.registers[SP], bp = 0, caller = 0, slot = 0;
	bool is_near = !unwind_register(&walk->state, BP, &bp) && !(bp % WORD) &&
		       bp - sp <= MAX_FRAME_SIZE;
	bool is_beyond = is_near && unwind_read(&walk->state, bp + WORD, &caller, WORD);
	bool has_link = is_near && !is_beyond && walk_is_code(walk, caller);
	enum sampdrv_stack_end end;
	struct frame frame;

	if ((has_link || is_beyond) && walk->rule->kind == UNWIND_FRAME_POINTER &&
	    !walk->interrupted)
		return walk_follow_link(walk);
	if (has_link && bp - sp <= PROOF_REACH) {
		slot = find_slot(walk, sp, bp, walk_is_code);
		if (slot == bp)
			return walk_follow_link(walk);
	}
	frame = walk->code->look_ahead(walk->code, walk->state.registers[IP]);
	end = step_by_code(walk, frame);
	/* Code that has aligned its stack may have put a copy of its return address on top. */
	if (end != SAMPDRV_STACK_NO_RULE ||
	    (!has_link && frame.copy && !frame_equals(&frame, &frame_standard)))
		return end;
	if (!has_link)
		return is_beyond && bp - sp <= PROOF_REACH ? SAMPDRV_STACK_SHORT_COPY :
							     step_by_search(walk);
	return !slot || is_in_doubt(walk, slot, bp, caller) ? end : walk_follow_link(walk);
}
