// SPDX-License-Identifier: GPL-2.0-only
/*
 * An attempt assumes a state at one place and follows every direct path from there. It is kept if
 * nothing contradicts it and something proves it, such as a return with the stack as it was found.
 */
#include "unwind/trace.h"

#include "unwind/instruction.h"

#define MAX_DEPTH 1023
#define MAX_SAVED_BP 15
#define STEPS_PER_BYTE 4
#define MIN_STEPS 64
#define FUNCTION_ALIGNMENT 16

/* What holds before an instruction. All is 0 where nothing is known. */
struct state {
	uint16_t depth : 10; /* the CFA is this many words above rsp */
	uint16_t saved_bp : 4; /* the caller's rbp is this many words below the CFA */
	uint16_t is_framed : 1; /* rbp points to the frame, and the others are 0 */
	uint16_t is_tentative : 1;
};

static const struct state at_entry = { .depth = 1 }, in_frame = { .is_framed = true };

struct path {
	uint32_t offset;
	struct state state;
	bool has_left_frame; /* so the rest would look the same had there been none */
};

enum outcome {
	GOES_ON,
	ENDS,
	CONTRADICTS
};

struct tracer {
	struct cursor code; /* offsets here count from its start */
	uint32_t start;
	struct state *states; /* of each byte */
	uint64_t steps_left;
	bool is_near_frame; /* so popping rbp ends a frame, and is no mere restoring of a register */

	bool is_proven;
	bool trusts_calls; /* to return, even to what looks like the start of a function */
	VECTOR(struct path) paths;
	struct unwind_spans marked;
};

static bool is_known(struct state state)
{
	return state.depth || state.is_framed;
}

static bool is_same(struct state a, struct state b)
{
	return a.depth == b.depth && a.saved_bp == b.saved_bp && a.is_framed == b.is_framed;
}

static struct cursor code_at(const struct tracer *tracer, uint32_t offset)
{
	return cursor_from(tracer->code, offset);
}

static bool may_start_function(const struct tracer *tracer, uint32_t offset)
{
	struct cursor code = code_at(tracer, offset);

	return !((tracer->start + offset) % FUNCTION_ALIGNMENT) ||
	       instruction_decode(code).kind == INSTRUCTION_PADDING ||
	       code_starts_with(code, "\x55") || code_starts_with(code, "\xf3\x0f\x1e\xfa");
}

static void prove(struct tracer *tracer, const struct path *path)
{
	tracer->is_proven |= !path->has_left_frame;
}

static enum outcome step_in_frame(struct tracer *tracer, const struct instruction *instruction,
				  struct path *path)
{
	if (instruction->kind == INSTRUCTION_LEAVE ||
	    (instruction->kind == INSTRUCTION_POP && instruction->operand == INSTRUCTION_BP)) {
		if (instruction->kind == INSTRUCTION_LEAVE || tracer->is_near_frame)
			prove(tracer, path);
		path->has_left_frame = true;
		path->state = at_entry;
		return GOES_ON;
	}
	if (instruction->kind == INSTRUCTION_RETURN || instruction->operand == INSTRUCTION_BP)
		return CONTRADICTS;
	if (instruction_is_call(instruction) && !tracer->trusts_calls &&
	    may_start_function(tracer, path->offset))
		return ENDS;
	return GOES_ON;
}

static enum outcome grow(struct state *state, int64_t bytes)
{
	int64_t depth = state->depth + bytes / UNWIND_WORD;

	if (depth < MAX(state->saved_bp, 1))
		return CONTRADICTS;
	state->depth = depth;
	return bytes % UNWIND_WORD || depth > MAX_DEPTH ? ENDS : GOES_ON;
}

static enum outcome step_without_frame(struct tracer *tracer, const struct instruction *instruction,
				       struct path *path)
{
	struct state *state = &path->state;
	bool is_bp = instruction->operand == INSTRUCTION_BP;

	switch (instruction->kind) {
	case INSTRUCTION_PUSH:
		if (is_bp && !state->saved_bp && state->depth < MAX_SAVED_BP)
			state->saved_bp = state->depth + 1;
		return grow(state, UNWIND_WORD);
	case INSTRUCTION_POP:
		if (is_bp && !state->saved_bp)
			return CONTRADICTS;
		if (is_bp && state->saved_bp == state->depth)
			state->saved_bp = 0;
		return instruction->operand == INSTRUCTION_SP ? ENDS : grow(state, -UNWIND_WORD);
	case INSTRUCTION_GROW_STACK:
		return grow(state, instruction->amount);
	case INSTRUCTION_RETURN:
		prove(tracer, path);
		return is_same(*state, at_entry) ? ENDS : CONTRADICTS;
	case INSTRUCTION_LEAVE:
		return CONTRADICTS;
	default:
		break;
	}
	if (instruction->kind == INSTRUCTION_SET_FRAME && state->depth == 2 && state->saved_bp) {
		prove(tracer, path);
		*state = in_frame;
		return GOES_ON;
	}
	if (is_bp && !state->saved_bp)
		return CONTRADICTS;
	return instruction->operand == INSTRUCTION_SP ? ENDS : GOES_ON;
}

static void mark(struct tracer *tracer, struct path *path, uint32_t size)
{
	struct unwind_spans *marked = &tracer->marked;
	uint32_t end = path->offset + size;

	if (!marked->count || marked->items[marked->count - 1].end != path->offset)
		vector_push(marked, (struct unwind_span){ path->offset });
	marked->items[marked->count - 1].end = end;
	for (; path->offset < end; path->offset++)
		if (!is_known(tracer->states[path->offset])) {
			tracer->states[path->offset] = path->state;
			tracer->states[path->offset].is_tentative = true;
		}
}

static enum outcome step(struct tracer *tracer, struct path *path)
{
	struct state known = tracer->states[path->offset];
	struct instruction instruction;
	enum outcome outcome;
	uint64_t target;

	if (is_known(known)) {
		if (!known.is_tentative)
			prove(tracer, path);
		return is_same(known, path->state) ? ENDS : CONTRADICTS;
	}
	instruction = instruction_decode(code_at(tracer, path->offset));
	if (instruction.kind == INSTRUCTION_INVALID ||
	    (instruction_is_call(&instruction) && !path->state.is_framed))
		return ENDS;
	mark(tracer, path, instruction.size);
	outcome = path->state.is_framed ? step_in_frame(tracer, &instruction, path) :
					  step_without_frame(tracer, &instruction, path);
	target = (uint64_t)path->offset + instruction.amount;
	if ((instruction.kind == INSTRUCTION_BRANCH || instruction.kind == INSTRUCTION_JUMP) &&
	    target < tracer->code.left)
		vector_push(&tracer->paths,
			    (struct path){ target, path->state, path->has_left_frame });
	if (outcome == GOES_ON &&
	    (instruction_ends_flow(&instruction) || path->offset == tracer->code.left))
		return ENDS;
	return outcome;
}

static void conclude(struct tracer *tracer, bool holds)
{
	vector_for_each(span, &tracer->marked)
		for (struct state *state = tracer->states + span->start;
		     state < tracer->states + span->end; state++) {
			if (state->is_tentative && !holds)
				*state = (struct state){};
			state->is_tentative = false;
		}
	tracer->marked.count = tracer->paths.count = 0;
}

enum assumption {
	TRUST_CALLS = 1,
	NEED_NO_PROOF = 2
};

static bool attempt(struct tracer *tracer, uint32_t offset, struct state state, int assumptions)
{
	enum outcome outcome = ENDS;

	tracer->trusts_calls = assumptions & TRUST_CALLS;
	tracer->is_proven = assumptions & NEED_NO_PROOF;
	vector_push(&tracer->paths, (struct path){ offset, state });
	while (tracer->paths.count && outcome != CONTRADICTS) {
		struct path path = tracer->paths.items[--tracer->paths.count];

		for (outcome = GOES_ON; outcome == GOES_ON && tracer->steps_left;
		     tracer->steps_left--)
			outcome = step(tracer, &path);
	}
	conclude(tracer, outcome == ENDS && tracer->is_proven);
	return is_known(tracer->states[offset]);
}

/* Where flow breaks, there may follow a function, a case of a switch, or the rest after a call. */
static void sweep(struct tracer *tracer)
{
	bool is_after_break = true;

	for (uint32_t offset = 0; offset < tracer->code.left && tracer->steps_left;) {
		struct instruction instruction = instruction_decode(code_at(tracer, offset));
		const struct state *state = &tracer->states[offset];

		/* Zeros fill the space between sections. */
		if (is_after_break && !tracer->code.position[offset]) {
			instruction.size = 1;
		} else if (instruction.kind != INSTRUCTION_PADDING) {
			if (is_after_break && !is_known(*state) &&
			    !attempt(tracer, offset, at_entry, 0) &&
			    !attempt(tracer, offset, in_frame, 0))
				attempt(tracer, offset, in_frame, TRUST_CALLS);
			if (!is_same(*state, at_entry))
				tracer->is_near_frame = state->is_framed;
			is_after_break = instruction_ends_flow(&instruction) ||
					 instruction_is_call(&instruction);
		}
		offset += instruction.size;
	}
}

static uint32_t rule_for(struct unwind_draft *draft, struct state state)
{
	if (state.is_framed)
		return UNWIND_FRAME_POINTER;
	return unwind_draft_stack_rule(draft, state.depth * UNWIND_WORD,
				       state.saved_bp * UNWIND_WORD,
				       state.depth == 1 ? UNWIND_SAME : UNWIND_UNDEFINED);
}

void unwind_trace(struct unwind_draft *draft, struct unwind_span span, bool is_function)
{
	uint32_t size = span.end - span.start;
	AUTO_FREE struct state *states = xcalloc(size, sizeof(*states));
	struct tracer tracer = { unwind_draft_code(draft, span.start, span.end), span.start, states,
				 (uint64_t)size * STEPS_PER_BYTE + MIN_STEPS };

	if (is_function)
		attempt(&tracer, 0, at_entry, TRUST_CALLS | NEED_NO_PROOF);
	sweep(&tracer);
	for (uint32_t start = 0, end = 0; start < size; start = end) {
		while (end < size && is_same(states[start], states[end]))
			end++;
		if (is_known(states[start]))
			unwind_draft_add(draft, span.start + start, span.start + end,
					 rule_for(draft, states[start]));
	}
	vector_deinit(&tracer.paths);
	vector_deinit(&tracer.marked);
}
