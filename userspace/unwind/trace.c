// SPDX-License-Identifier: GPL-2.0-only
/*
 * Chooses where tracer.h makes its attempts. They start at functions first: symbols, targets of
 * calls, and what looking ahead shows to be one. Then come the pieces that no direct path leads
 * to, such as the cases of a switch.
 */
#include "unwind/trace.h"

#include <dwarf.h>

#include "unwind/tracer.h"

#define MAX_SAVED_STEPS 65536
#define CALL_SIZE 5

/* Code without a rule, after a break in the flow. */
struct piece {
	uint32_t offset;
	uint32_t previous_end; /* of the instruction before it, without padding */
	bool follows_call; /* that has no rule either */
};

static struct instruction call_before(const struct tracer *tracer, uint32_t end)
{
	struct instruction call = instruction_decode(
		cursor_from(tracer->code, end < CALL_SIZE ? UINT32_MAX : end - CALL_SIZE));

	return call.size == CALL_SIZE ? call : (struct instruction){ INSTRUCTION_INVALID };
}

/* A call from a frame, with a function right after it, does not return. */
static void learn_fatal(struct tracer *tracer, uint32_t end)
{
	struct instruction call = call_before(tracer, end);

	if (call.kind == INSTRUCTION_CALL && tracer->cells[end - 1].may_resume &&
	    !frame_equals(tracer_frame(tracer, tracer->cells[end - 1]), &frame_at_entry))
		map_put(&tracer->fatal, tracer->start + end + call.amount, tracer);
}

static void try_as_function(struct tracer *tracer, struct piece piece)
{
	struct frame frame;

	/* A jump is more likely to come from within the function, and will get there by itself. */
	if (tracer->cells[piece.offset].is_target && !tracer->cells[piece.offset].is_called)
		return;
	frame = lookahead_find_frame(&tracer->lookahead, piece.offset);
	if (frame_equals(&frame, &frame_at_entry) && tracer_attempt(tracer, piece.offset, frame))
		learn_fatal(tracer, piece.previous_end);
}

/* Linkers fill the room between functions with int3, and compilers that within them with nops. */
static bool is_set_apart(const struct tracer *tracer, struct piece piece)
{
	return piece.offset > piece.previous_end && tracer_is_aligned(tracer, piece.offset) &&
	       instruction_is_breakpoint(cursor_from(tracer->code, piece.offset - 1));
}

/* Code that never returns, such as a thread's loop, can only be told by how it is come to. */
static struct frame guess_frame(const struct tracer *tracer, struct piece piece)
{
	const struct cell *first = &tracer->cells[piece.offset];
	const struct cell *last = &tracer->cells[MAX(piece.previous_end, 1) - 1];
	bool is_prologue = instruction_is_prologue(cursor_from(tracer->code, piece.offset));
	struct instruction call = call_before(tracer, piece.previous_end);
	bool is_adjacent = piece.offset == piece.previous_end &&
			   !tracer_is_fatal(tracer, &call, piece.previous_end);
	bool is_continued = is_adjacent && (piece.follows_call || last->may_resume);

	if (is_set_apart(tracer, piece) ||
	    (is_prologue && (first->is_called || (!first->is_target && !is_continued))))
		return frame_at_entry;
	if (last->may_resume && !first->is_far_target && (is_adjacent || first->is_target) &&
	    !(is_prologue && tracer_is_aligned(tracer, piece.offset)) &&
	    !frame_equals(tracer_frame(tracer, *last), &frame_at_entry))
		return *tracer_frame(tracer, *last);
	return (struct frame){};
}

static void try_as_any(struct tracer *tracer, struct piece piece)
{
	if (!tracer_attempt(tracer, piece.offset,
			    lookahead_find_frame(&tracer->lookahead, piece.offset)))
		tracer_attempt(tracer, piece.offset, guess_frame(tracer, piece));
}

/* Looking ahead earns its steps as the sweep goes, so one hopeless function spoils no other. */
static void earn_steps(struct tracer *tracer, uint64_t bytes)
{
	uint64_t *steps = &tracer->lookahead.steps_left;

	*steps = MIN(*steps + bytes * STEPS_PER_BYTE, MAX_SAVED_STEPS);
}

static void sweep(struct tracer *tracer, void (*try_piece)(struct tracer *, struct piece))
{
	struct piece piece = {};
	uint32_t earned = 0;
	bool is_after_break = true;

	earn_steps(tracer, tracer->code.left);
	while (piece.offset < tracer->code.left && tracer->steps_left) {
		struct cursor code = cursor_from(tracer->code, piece.offset);
		struct instruction instruction;

		if (tracer->cells[piece.offset].frame) {
			piece.previous_end = ++piece.offset;
			piece.follows_call = false;
			is_after_break = true;
			continue;
		}
		/* Zeros fill the room between sections. */
		instruction = is_after_break && !*code.position ?
				      (struct instruction){ INSTRUCTION_PADDING, 1 } :
				      instruction_decode(code);
		if (instruction.kind != INSTRUCTION_PADDING) {
			if (is_after_break) {
				earn_steps(tracer, piece.offset - earned);
				earned = piece.offset;
				try_piece(tracer, piece);
				tracer_attempt_callees(tracer);
			}
			piece.follows_call = instruction_is_call(&instruction);
			is_after_break = instruction_ends_flow(&instruction) || piece.follows_call;
			piece.previous_end = piece.offset + instruction.size;
		}
		piece.offset += instruction.size;
	}
}

static uint32_t rule_for(struct unwind_draft *draft, const struct frame *frame)
{
	struct unwind_rule rule = frame_rule(frame);
	CLEANUP(buffer_deinit) struct buffer bytes = {};

	if (frame->copy != FRAME_COPY_IN_MEMORY)
		return unwind_draft_rule(draft, &rule);
	buffer_append(&bytes, (uint8_t[]){ DW_OP_breg0 + rule.cfa.base, 0, DW_OP_const4s }, 3);
	buffer_append(&bytes, &frame->slot, sizeof(frame->slot));
	buffer_append(&bytes, (uint8_t[]){ DW_OP_plus, DW_OP_deref, DW_OP_const4s }, 3);
	buffer_append(&bytes, &frame->offset, sizeof(frame->offset));
	vector_push(&bytes, DW_OP_plus);
	rule.cfa = (struct unwind_place){ UNWIND_EXPRESSION };
	return unwind_draft_expression(draft, cursor_over(bytes.items, bytes.count), &rule.cfa) ?
		       unwind_draft_rule(draft, &rule) :
		       UNWIND_NONE;
}

static void add_rules(const struct tracer *tracer, struct unwind_draft *draft)
{
	AUTO_FREE uint32_t *rules = xcalloc(pool_count(&tracer->frames), sizeof(*rules));
	const struct cell *cells = tracer->cells;

	for (uint32_t start = 0, end = 0; start < tracer->code.left; start = end) {
		uint32_t *rule = &rules[cells[start].frame];

		while (end < tracer->code.left && cells[end].frame == cells[start].frame)
			end++;
		if (!cells[start].frame)
			continue;
		*rule = *rule ?: rule_for(draft, tracer_frame(tracer, cells[start]));
		unwind_draft_add(draft, tracer->start + start, tracer->start + end, *rule);
	}
}

void unwind_trace(struct unwind_draft *draft, struct unwind_span span,
		  const struct unwind_span *functions, size_t function_count)
{
	CLEANUP(tracer_deinit) struct tracer tracer;

	tracer_init(&tracer, unwind_draft_code(draft, span.start, span.end), span.start);
	/* The last comes first, so that a call which does not return finds the next one in its way. */
	for (size_t i = function_count; i--;)
		tracer_attempt(&tracer, functions[i].start - span.start, frame_at_entry);
	tracer_attempt_callees(&tracer);
	sweep(&tracer, try_as_function);
	sweep(&tracer, try_as_any);
	add_rules(&tracer, draft);
}
