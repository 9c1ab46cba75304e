/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The part of trace.h that follows the code. An attempt starts where the frame is known, follows
 * every direct path from there, and gives each byte on the way its frame. It is kept unless
 * something contradicts it, such as a return with the stack not as it was found.
 */
#ifndef UNWIND_TRACER_H
#define UNWIND_TRACER_H

#include "base/map.h"
#include "unwind/draft.h"
#include "unwind/lookahead.h"

#define STEPS_PER_BYTE 8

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

/* @code begins at the offset @start in its file. */
void tracer_init(struct tracer *tracer, struct cursor code, uint32_t start);
void tracer_deinit(struct tracer *tracer);

/* Makes an attempt from @frame at @offset, and returns whether the frame there is known after it. */
bool tracer_attempt(struct tracer *tracer, uint32_t offset, struct frame frame);

/* Makes one for each function that the attempts so far have found calls of. */
void tracer_attempt_callees(struct tracer *tracer);

static inline const struct frame *tracer_frame(const struct tracer *tracer, struct cell cell)
{
	return pool_key(&tracer->frames, cell.frame);
}

/* Whether @call, which ends at @end, is known not to return. */
static inline bool tracer_is_fatal(const struct tracer *tracer, const struct instruction *call,
				   uint64_t end)
{
	return call->kind == INSTRUCTION_CALL &&
	       map_get(&tracer->fatal, tracer->start + end + call->amount);
}

/* Whether @offset is aligned as functions are. */
static inline bool tracer_is_aligned(const struct tracer *tracer, uint32_t offset)
{
	return !((tracer->start + offset) % INSTRUCTION_FUNCTION_ALIGNMENT);
}

#endif
