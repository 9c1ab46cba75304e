// SPDX-License-Identifier: GPL-2.0-only
/*
 * An attempt starts where the frame is known, and follows every direct path from there. It is kept
 * unless something contradicts it, such as a return with the stack not as it was found. Attempts
 * start at functions first: symbols, targets of calls, and what looking ahead shows to be one.
 * Then come the pieces that no direct path leads to, such as the cases of a switch.
 */
#include "unwind/trace.h"

#include <dwarf.h>

#include "base/map.h"
#include "unwind/lookahead.h"

#define STEPS_PER_BYTE 8
#define MIN_STEPS 256
#define MAX_SAVED_STEPS 65536
#define CALL_SIZE 5

/* A jump further than this goes to a function or to a cold part, and those lie side by side. */
#define FAR_JUMP 4096

/* One for each byte of code. */
struct cell {
	uint16_t frame; /* its number, or 0 if it is not known */
	bool is_tentative : 1;
	bool may_resume : 1; /* it ends a call, an indirect jump or int3, whose frame may go on */
	bool is_target : 1; /* of a direct jump or call */
	bool is_far_target : 1;
	bool is_called : 1;
};

struct path {
	uint32_t offset;
	struct frame frame;
	uint16_t number; /* of the frame; 0 until it is needed */
	bool follows_call;
};

enum outcome {
	GOES_ON,
	ENDS,
	CONTRADICTS
};

struct tracer {
	struct lookahead lookahead;
	struct cursor code; /* offsets here count from its start */
	uint32_t start;
	struct cell *cells;
	uint64_t steps_left; /* for attempts */
	struct pool frames;
	struct map fatal; /* the functions that do not return, by their offsets in the file */
	VECTOR(uint32_t) callees; /* that await an attempt */

	bool trusts_calls; /* to return */
	VECTOR(struct path) paths;
	VECTOR(struct path) after_calls;
	struct unwind_spans marked;
};

static const struct frame *frame_of(const struct tracer *tracer, struct cell cell)
{
	return pool_key(&tracer->frames, cell.frame);
}

/* While rsp tells the CFA, paths that meet need not have the same copy. */
static uint16_t number_of(struct tracer *tracer, struct frame frame)
{
	if (frame.depth)
		frame = (struct frame){ frame.depth, frame.saved_bp };
	if (pool_count(&tracer->frames) == UINT16_MAX)
		return 0;
	return pool_intern(&tracer->frames, &frame, sizeof(frame), NULL);
}

static struct cursor code_at(struct lookahead *lookahead, uint64_t offset)
{
	return cursor_from(container_of(lookahead, struct tracer, lookahead)->code, offset);
}

static const struct frame *known_at(struct lookahead *lookahead, uint64_t offset)
{
	const struct tracer *tracer = container_of(lookahead, struct tracer, lookahead);

	return offset < tracer->code.left && tracer->cells[offset].frame ?
		       frame_of(tracer, tracer->cells[offset]) :
		       NULL;
}

static bool is_fatal(const struct tracer *tracer, const struct instruction *call, uint64_t end)
{
	return call->kind == INSTRUCTION_CALL &&
	       map_get(&tracer->fatal, tracer->start + end + call->amount);
}

static bool may_return(struct lookahead *lookahead, const struct instruction *call, uint64_t end)
{
	const struct tracer *tracer = container_of(lookahead, struct tracer, lookahead);

	return end < tracer->code.left && !tracer->cells[end].is_far_target &&
	       !is_fatal(tracer, call, end);
}

static bool is_aligned(const struct tracer *tracer, uint32_t offset)
{
	return !((tracer->start + offset) % INSTRUCTION_FUNCTION_ALIGNMENT);
}

/* Compilers leave no dead code, so a call returns if nothing else could lead to what follows it. */
static bool has_other_way_in(const struct tracer *tracer, uint32_t offset)
{
	struct cursor code = cursor_from(tracer->code, offset);

	return !code.left || tracer->cells[offset].is_target ||
	       instruction_may_start_function(code, tracer->start + offset);
}

static void find_targets(struct tracer *tracer)
{
	for (uint64_t offset = 0; offset < tracer->code.left;) {
		struct instruction instruction =
			instruction_decode(cursor_from(tracer->code, offset));
		uint64_t target = (offset += instruction.size) + instruction.amount;

		if (instruction.kind < INSTRUCTION_BRANCH || instruction.kind > INSTRUCTION_JUMP ||
		    target >= tracer->code.left)
			continue;
		tracer->cells[target].is_target = true;
		tracer->cells[target].is_called |= instruction.kind == INSTRUCTION_CALL;
		tracer->cells[target].is_far_target |= instruction.kind == INSTRUCTION_CALL ||
						       labs(instruction.amount) > FAR_JUMP;
	}
}

static void mark(struct tracer *tracer, struct path *path, const struct instruction *instruction)
{
	struct unwind_spans *marked = &tracer->marked;
	uint32_t end = path->offset + instruction->size;

	if (!marked->count || marked->items[marked->count - 1].end != path->offset)
		vector_push(marked, (struct unwind_span){ path->offset });
	marked->items[marked->count - 1].end = end;
	for (struct cell *cell = tracer->cells + path->offset; cell < tracer->cells + end; cell++) {
		cell->is_tentative |= !cell->frame;
		cell->frame = cell->frame ?: path->number;
	}
	path->offset = end;
	tracer->cells[end - 1].may_resume =
		instruction_is_call(instruction) ||
		instruction->kind == INSTRUCTION_INDIRECT_JUMP ||
		instruction_is_breakpoint(cursor_from(tracer->code, end - instruction->size));
}

static enum outcome pass_call(struct tracer *tracer, const struct instruction *call,
			      struct path path)
{
	uint64_t target = path.offset + call->amount;

	if (call->kind == INSTRUCTION_CALL && call->amount && target < tracer->code.left &&
	    !tracer->cells[target].frame)
		vector_push(&tracer->callees, target);
	path.follows_call = true;
	if (tracer->trusts_calls && !has_other_way_in(tracer, path.offset) &&
	    !is_fatal(tracer, call, path.offset))
		vector_push(&tracer->after_calls, path);
	return ENDS;
}

static enum outcome step(struct tracer *tracer, struct path *path)
{
	const struct frame *known = known_at(&tracer->lookahead, path->offset);
	struct cursor code = cursor_from(tracer->code, path->offset);
	struct instruction instruction;
	uint64_t target;

	if (known)
		return path->follows_call || frame_agrees(known, &path->frame) ? ENDS : CONTRADICTS;
	instruction = instruction_decode(code);
	path->number = path->number ?: number_of(tracer, path->frame);
	path->follows_call = false;
	/* Some code moves its return address before it jumps to another function. */
	if (instruction.kind == INSTRUCTION_INVALID || !path->number ||
	    (path->frame.depth != UNWIND_WORD && code_starts_with(code, INSTRUCTION_PROLOGUE) &&
	     is_aligned(tracer, path->offset)))
		return ENDS;
	mark(tracer, path, &instruction);
	if (!frame_ignores(&path->frame, &instruction)) {
		struct frame before = path->frame;

		if (!frame_advance(&path->frame, &instruction))
			return CONTRADICTS;
		path->number = frame_equals(&before, &path->frame) ? path->number : 0;
	}
	if (instruction_is_call(&instruction))
		return pass_call(tracer, &instruction, *path);
	target = path->offset + instruction.amount;
	if ((instruction.kind == INSTRUCTION_BRANCH || instruction.kind == INSTRUCTION_JUMP) &&
	    target < tracer->code.left)
		vector_push(&tracer->paths, (struct path){ target, path->frame, path->number });
	return instruction_ends_flow(&instruction) || instruction_is_breakpoint(code) ? ENDS :
											GOES_ON;
}

static void conclude(struct tracer *tracer, bool holds)
{
	vector_for_each(span, &tracer->marked)
		for (struct cell *cell = tracer->cells + span->start;
		     cell < tracer->cells + span->end; cell++) {
			if (cell->is_tentative && !holds)
				cell->frame = cell->may_resume = 0;
			cell->is_tentative = false;
		}
	tracer->marked.count = tracer->paths.count = tracer->after_calls.count = 0;
}

/* What a jump reaches is certain, so it is marked before what follows a call. */
static bool explore(struct tracer *tracer, struct path first, bool trusts_calls)
{
	size_t callee_count = tracer->callees.count, resumed = 0;
	enum outcome outcome = ENDS;

	tracer->trusts_calls = trusts_calls;
	vector_push(&tracer->paths, first);
	while (outcome == ENDS && (tracer->paths.count || resumed < tracer->after_calls.count)) {
		struct path path = tracer->paths.count ?
					   tracer->paths.items[--tracer->paths.count] :
					   tracer->after_calls.items[resumed++];

		for (outcome = GOES_ON; outcome == GOES_ON && tracer->steps_left;
		     tracer->steps_left--)
			outcome = step(tracer, &path);
	}
	conclude(tracer, outcome == ENDS);
	if (outcome != ENDS)
		tracer->callees.count = callee_count;
	return tracer->cells[first.offset].frame;
}

static bool attempt(struct tracer *tracer, uint32_t offset, struct frame frame)
{
	struct path path = { offset, frame };

	return frame_is_known(&frame) &&
	       (explore(tracer, path, true) || explore(tracer, path, false));
}

static void attempt_callees(struct tracer *tracer)
{
	while (tracer->callees.count)
		attempt(tracer, tracer->callees.items[--tracer->callees.count], frame_at_entry);
}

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
	    !frame_equals(frame_of(tracer, tracer->cells[end - 1]), &frame_at_entry))
		map_put(&tracer->fatal, tracer->start + end + call.amount, tracer);
}

static void try_as_function(struct tracer *tracer, struct piece piece)
{
	struct frame frame;

	/* A jump is more likely to come from within the function, and will get there by itself. */
	if (tracer->cells[piece.offset].is_target && !tracer->cells[piece.offset].is_called)
		return;
	frame = lookahead_find_frame(&tracer->lookahead, piece.offset);
	if (frame_equals(&frame, &frame_at_entry) && attempt(tracer, piece.offset, frame))
		learn_fatal(tracer, piece.previous_end);
}

/* Linkers fill the room between functions with int3, and compilers that within them with nops. */
static bool is_set_apart(const struct tracer *tracer, struct piece piece)
{
	return piece.offset > piece.previous_end && is_aligned(tracer, piece.offset) &&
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
			   !is_fatal(tracer, &call, piece.previous_end);
	bool is_continued = is_adjacent && (piece.follows_call || last->may_resume);

	if (is_set_apart(tracer, piece) ||
	    (is_prologue && (first->is_called || (!first->is_target && !is_continued))))
		return frame_at_entry;
	if (last->may_resume && !first->is_far_target && (is_adjacent || first->is_target) &&
	    !(is_prologue && is_aligned(tracer, piece.offset)) &&
	    !frame_equals(frame_of(tracer, *last), &frame_at_entry))
		return *frame_of(tracer, *last);
	return (struct frame){};
}

static void try_as_any(struct tracer *tracer, struct piece piece)
{
	if (!attempt(tracer, piece.offset, lookahead_find_frame(&tracer->lookahead, piece.offset)))
		attempt(tracer, piece.offset, guess_frame(tracer, piece));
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
				attempt_callees(tracer);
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
		*rule = *rule ?: rule_for(draft, frame_of(tracer, cells[start]));
		unwind_draft_add(draft, tracer->start + start, tracer->start + end, *rule);
	}
}

void unwind_trace(struct unwind_draft *draft, struct unwind_span span,
		  const struct unwind_span *functions, size_t function_count)
{
	uint64_t size = span.end - span.start;
	AUTO_FREE struct cell *cells = xcalloc(size, sizeof(*cells));
	struct tracer tracer = { { code_at, known_at, may_return, .bias = span.start },
				 unwind_draft_code(draft, span.start, span.end),
				 span.start,
				 cells,
				 size * STEPS_PER_BYTE + MIN_STEPS };

	number_of(&tracer, (struct frame){});
	find_targets(&tracer);
	/* The last comes first, so that a call which does not return finds the next one in its way. */
	for (size_t i = function_count; i--;)
		attempt(&tracer, functions[i].start - span.start, frame_at_entry);
	attempt_callees(&tracer);
	sweep(&tracer, try_as_function);
	sweep(&tracer, try_as_any);
	add_rules(&tracer, draft);
	pool_deinit(&tracer.frames);
	map_deinit(&tracer.fatal);
	vector_deinit(&tracer.callees);
	vector_deinit(&tracer.paths);
	vector_deinit(&tracer.after_calls);
	vector_deinit(&tracer.marked);
}
