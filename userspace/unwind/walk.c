// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/walk_parts.h"

/* Where a ucontext's registers start. */
#define CONTEXT_REGISTERS 40

/* More than the kernel puts between a signal's frame and the stack that it interrupted. */
#define MAX_SIGNAL_FRAME_SIZE (64 << 10)

static bool could_be_code(uint64_t ip)
{
	return (int64_t)ip > PAGE;
}

static enum sampdrv_stack_end evaluate(const struct walk *walk, const struct unwind_place *place,
				       const uint64_t *cfa, uint64_t *value)
{
	return unwind_evaluate(&walk->state,
			       cursor_over(walk->table->expressions + place->value, place->size),
			       cfa, value);
}

static enum sampdrv_stack_end add_to_register(const struct walk *walk,
					      const struct unwind_place *place, uint64_t *value)
{
	uint64_t base = 0;
	enum sampdrv_stack_end end = unwind_register(&walk->state, place->base, &base);

	*value = base + place->value;
	return end;
}

/* An epilogue's rules still name the slots that it has popped, and a copy may lack those. */
static inline enum sampdrv_stack_end load(const struct walk *walk, unsigned int number,
					  uint64_t slot, uint64_t *value)
{
	enum sampdrv_stack_end end = unwind_read(&walk->state, slot, value, WORD);

	if (end && slot < walk->state.registers[SP] && walk->interrupted && number != SP &&
	    number != IP)
		return unwind_register(&walk->state, number, value);
	return end;
}

/* The value that register @number has in the caller. */
static inline enum sampdrv_stack_end recover(const struct walk *walk,
					     const struct unwind_place *place, unsigned int number,
					     uint64_t cfa, uint64_t *value)
{
	switch (place->kind) {
	case UNWIND_AT_CFA:
		return load(walk, number, cfa + place->value, value);
	case UNWIND_CFA:
		*value = cfa + place->value;
		return UNWIND_OK;
	case UNWIND_REGISTER:
		return add_to_register(walk, place, value);
	case UNWIND_AT_EXPRESSION:
		return evaluate(walk, place, &cfa, value) ?: load(walk, number, *value, value);
	case UNWIND_EXPRESSION:
		return evaluate(walk, place, &cfa, value);
	default:
		return SAMPDRV_STACK_NO_RULE;
	}
}

/*
 * Code that holds its return address or its caller's stack pointer in a place of its own, as vfork
 * and longjmp do, may have left its frame already.
 */
static bool must_rise(const struct walk *walk)
{
	const struct unwind_place *saved = walk->rule->saved;

	return !walk->interrupted || (saved[UNWIND_SAVED_SP].kind == UNWIND_SAME &&
				      saved[UNWIND_SAVED_IP].kind == UNWIND_AT_CFA);
}

/*
 * A register that cannot be recovered ends the walk only when a later rule needs it. Those that the
 * ABI lets a call change are taken as kept: a rule relies on one only around a call that keeps it.
 */
static void recover_others(struct walk *walk, uint64_t cfa)
{
	static const uint8_t numbers[] = { UNWIND_SAVED_REGISTERS };
	uint64_t values[UNWIND_SAVED_COUNT];
	uint32_t known = walk->state.known, changed = 0;

	for (unsigned int i = 0; i < UNWIND_SAVED_COUNT; i++) {
		const struct unwind_place *place = &walk->rule->saved[i];

		if (place->kind == UNWIND_SAME || i == UNWIND_SAVED_SP || i == UNWIND_SAVED_IP)
			continue;
		known &= ~(1U << numbers[i]);
		if (recover(walk, place, numbers[i], cfa, &values[i]) == UNWIND_OK) {
			known |= 1U << numbers[i];
			changed |= 1U << i;
		}
	}
	for (; changed; changed &= changed - 1)
		walk->state.registers[numbers[__builtin_ctz(changed)]] =
			values[__builtin_ctz(changed)];
	walk->state.known = known;
}

enum sampdrv_stack_end walk_enter_caller(struct walk *walk, uint64_t sp, uint64_t ip)
{
	walk->state.registers[SP] = sp;
	walk->state.registers[IP] = ip;
	walk->state.known |= 1U << SP | 1U << IP;
	walk->interrupted = false;
	return could_be_code(ip) ? UNWIND_OK : SAMPDRV_STACK_BAD_FRAME;
}

enum sampdrv_stack_end walk_step_by_places(struct walk *walk)
{
	const struct unwind_rule *rule = walk->rule;
	enum sampdrv_stack_end end;
	uint64_t cfa, sp, ip;

	end = rule->cfa.kind == UNWIND_REGISTER ? add_to_register(walk, &rule->cfa, &cfa) :
						  evaluate(walk, &rule->cfa, NULL, &cfa);
	sp = cfa;
	if (!end && rule->saved[UNWIND_SAVED_SP].kind != UNWIND_SAME)
		end = recover(walk, &rule->saved[UNWIND_SAVED_SP], SP, cfa, &sp);
	if (end)
		return end;
	if (sp <= walk->state.registers[SP] && must_rise(walk))
		return SAMPDRV_STACK_BAD_FRAME;
	end = recover(walk, &rule->saved[UNWIND_SAVED_IP], IP, cfa, &ip);
	if (end)
		return end == SAMPDRV_STACK_SHORT_COPY && walk_has_link(walk) ?
			       walk_follow_link(walk) :
			       end;
	if (!ip && rule->saved[UNWIND_SAVED_IP].kind == UNWIND_AT_CFA && walk_is_at_top(walk, cfa))
		return SAMPDRV_STACK_WHOLE;
	recover_others(walk, cfa);
	return walk_enter_caller(walk, sp, ip);
}

static enum sampdrv_stack_end step_out_of_signal(struct walk *walk)
{
	static const uint8_t numbers[] = { 8, 9,  10, 11, 12, 13, 14, 15, 5,
					   4, BP, 3,  1,  0,  2,  SP, IP };
	struct unwind_state *state = &walk->state;
	uint64_t values[SAMPDRV_REGISTER_COUNT];
	const uint64_t sp = state->registers[SP];
	enum sampdrv_stack_end end;

	end = unwind_read(state, sp + CONTEXT_REGISTERS, values, sizeof(values));
	if (end)
		return end;
	for (size_t i = 0; i < SAMPDRV_REGISTER_COUNT; i++)
		state->registers[numbers[i]] = values[i];
	state->known = (1U << SAMPDRV_REGISTER_COUNT) - 1;
	walk->interrupted = true;
	walk->has_switched |= state->registers[SP] - sp > MAX_SIGNAL_FRAME_SIZE;
	return could_be_code(state->registers[IP]) ? UNWIND_OK : SAMPDRV_STACK_BAD_FRAME;
}

static enum sampdrv_stack_end step(struct walk *walk)
{
	if (unlikely(walk->next_link))
		return walk_step_in_chain(walk);
	switch (walk->rule->kind) {
	case UNWIND_PLACES:
		return walk_step_by_places(walk);
	case UNWIND_OTHER_STACK:
	case UNWIND_FRAMELESS_SWITCH:
	case UNWIND_SAVED_CONTEXT:
	case UNWIND_MOVABLE_STACK:
		return walk_step_across_switch(walk);
	case UNWIND_SIGNAL:
		return step_out_of_signal(walk);
	case UNWIND_OUTERMOST:
		return SAMPDRV_STACK_WHOLE;
	default:
		return walk_step_without_rule(walk);
	}
}

/* The ending when a step has led to no code. A frame pointer was only a guess. */
static enum sampdrv_stack_end led_astray(const struct walk *walk)
{
	if (walk->next_link)
		return SAMPDRV_STACK_SHORT_COPY;
	return walk->rule->kind == UNWIND_PLACES || walk->rule->kind == UNWIND_SIGNAL ?
		       SAMPDRV_STACK_BAD_FRAME :
		       SAMPDRV_STACK_NO_RULE;
}

static enum sampdrv_stack_end take_frames(struct walk *walk)
{
	struct unwind_frames *frames = walk->frames;
	struct unwind_code *code = walk->code;
	uint64_t address = frames->addresses[frames->depth - 1];
	enum unwind_finding finding = code->find(code, address, &walk->table, &walk->offset);

	if (finding == UNWIND_NO_CODE)
		return SAMPDRV_STACK_BAD_FRAME;
	/* Memory will not wait for a table. */
	while (finding == UNWIND_FOUND || walk->source->memory) {
		enum sampdrv_stack_end end;

		if (finding != UNWIND_FOUND)
			walk->table = &unwind_table_none;
		walk->rule = unwind_table_find(walk->table, walk->offset);
		if (walk->rule->kind == UNWIND_SIGNAL)
			frames->addresses[frames->depth - 1] += !walk->interrupted;
		end = step(walk);
		if (end)
			return end;
		if (frames->depth == SAMPDRV_MAX_USER_DEPTH)
			return SAMPDRV_STACK_TOO_DEEP;
		address = walk->state.registers[IP] - !walk->interrupted;
		finding = code->find(code, address, &walk->table, &walk->offset);
		if (finding == UNWIND_NO_CODE)
			return led_astray(walk);
		frames->addresses[frames->depth++] = address;
	}
	return SAMPDRV_STACK_NO_TABLE;
}

/* A copy that ends with a page was stopped by the next one, and not by its room. */
static enum sampdrv_stack_end why_cut(const struct walk *walk)
{
	const struct sampdrv_stack_copy *copy = walk->source->copy;

	if (walk->has_switched)
		return SAMPDRV_STACK_OTHER_STACK;
	return copy->size && (copy->start + copy->size) % PAGE ? SAMPDRV_STACK_SHORT_COPY :
								 SAMPDRV_STACK_UNREADABLE;
}

enum sampdrv_stack_end unwind_walk(const struct unwind_source *source, struct unwind_code *code,
				   struct unwind_frames *frames)
{
	const struct sampdrv_stack_copy *copy = source->copy;
	struct walk walk = { { copy, .known = copy->known, source->memory },
			     source,
			     code,
			     frames,
			     .interrupted = frames->addresses[frames->depth - 1] ==
					    copy->registers[IP] };
	enum sampdrv_stack_end end;

	memcpy(walk.state.registers, copy->registers, sizeof(copy->registers));
	end = take_frames(&walk);
	/* A guess is the last resort, and with memory there may yet be a table. */
	if (walk.sure_depth &&
	    (source->memory || (end != SAMPDRV_STACK_WHOLE && end != SAMPDRV_STACK_NO_TABLE))) {
		frames->depth = walk.sure_depth;
		return SAMPDRV_STACK_NO_RULE;
	}
	return end == SAMPDRV_STACK_SHORT_COPY ? why_cut(&walk) : end;
}
