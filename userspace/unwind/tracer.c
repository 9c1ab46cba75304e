// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/tracer.h"

#define MIN_STEPS 256

/* A jump further than this goes to a function or to a cold part, and those lie side by side. */
#define FAR_JUMP 4096

enum outcome {
	GOES_ON,
	ENDS,
	CONTRADICTS
};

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
		       tracer_frame(tracer, tracer->cells[offset]) :
		       NULL;
}

static bool may_return(struct lookahead *lookahead, const struct instruction *call, uint64_t end)
{
	const struct tracer *tracer = container_of(lookahead, struct tracer, lookahead);

	return end < tracer->code.left && !tracer->cells[end].is_far_target &&
	       !tracer_is_fatal(tracer, call, end);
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
	    !tracer_is_fatal(tracer, call, path.offset))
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
	     tracer_is_aligned(tracer, path->offset)))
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

bool tracer_attempt(struct tracer *tracer, uint32_t offset, struct frame frame)
{
	struct path path = { offset, frame };

	return frame_is_known(&frame) &&
	       (explore(tracer, path, true) || explore(tracer, path, false));
}

void tracer_attempt_callees(struct tracer *tracer)
{
	while (tracer->callees.count)
		tracer_attempt(tracer, tracer->callees.items[--tracer->callees.count],
			       frame_at_entry);
}

void tracer_init(struct tracer *tracer, struct cursor code, uint32_t start)
{
	*tracer = (struct tracer){ { code_at, known_at, may_return, .bias = start },
				   code,
				   start,
				   xcalloc(code.left, sizeof(struct cell)),
				   code.left * STEPS_PER_BYTE + MIN_STEPS };
	number_of(tracer, (struct frame){});
	find_targets(tracer);
}

void tracer_deinit(struct tracer *tracer)
{
	free(tracer->cells);
	pool_deinit(&tracer->frames);
	map_deinit(&tracer->fatal);
	vector_deinit(&tracer->callees);
	vector_deinit(&tracer->paths);
	vector_deinit(&tracer->after_calls);
	vector_deinit(&tracer->marked);
}
