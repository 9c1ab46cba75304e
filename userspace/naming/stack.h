/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The call stacks of one segment of a result. A recorded stack has only its innermost frames, and
 * refers to an earlier stack for its callers. They are kept in the same way here, so each costs
 * only its own frames. Nothing is named until it is asked for.
 */
#ifndef NAMING_STACK_H
#define NAMING_STACK_H

#include "naming/code.h"

/* More than any collector records. A deeper stack is cut, and ends as too deep. */
#define PROFILE_MAX_DEPTH 1024

/* Some frames, and then those of its callers. profile_stack_frame() names them. */
struct profile_stack {
	struct profile_frame leaf; /* the first frame, named; in a sample's own stack only */
	struct profile_stack *callers; /* or NULL */
	const struct result_frame *outermost; /* of the whole chain */
	struct profile_module *last_module; /* of that frame, if a sample's stack is not whole */
	const struct profile_function **unfolded; /* what its folded frames are; or NULL so far */
	struct profile_stack *dated; /* the latest dated copy of it (see generated.h), or NULL */
	struct profile_validity validity; /* of a dated copy */
	bool needs_date; /* the chain has generated code with names */
	uint64_t serial; /* no other stack of the replay has it */
	unsigned int ending; /* of the whole chain */
	unsigned int matches; /* what the filter has found out about the chain; 0 before that */
	/* Where a call tree first placed it: the node of its leaf, or 0; and the one above it all. */
	uint32_t node;
	uint32_t top_node;
	uint32_t chain_depth;
	uint32_t depth; /* at least 1 */
	struct result_frame frames[]; /* from the leaf */
};

struct profile_stacks {
	struct profile_code *code;
	VECTOR(struct profile_stack *) by_number; /* NULL for one that was lost */
	VECTOR(struct profile_stack *) all;
	struct profile_stack *lost;
	struct profile_stack *missing; /* or NULL */
	size_t size;
	uint64_t serial;
};

/* A sample whose stack was never defined gets one unknown frame, and @lost_ending. */
void profile_stacks_init(struct profile_stacks *stacks, struct profile_code *code,
			 unsigned int lost_ending);
void profile_stacks_deinit(struct profile_stacks *stacks);

/* Forgets every stack, as when a segment ends. */
void profile_stacks_clear(struct profile_stacks *stacks);
void profile_stacks_define(struct profile_stacks *stacks, uint32_t number,
			   const struct result_stack *recorded);

/* NULL if none has that number. */
static inline struct profile_stack *profile_stacks_get(const struct profile_stacks *stacks,
						       uint32_t number)
{
	return number < stacks->by_number.count ? stacks->by_number.items[number] : NULL;
}

/* A stack without callers, of a copy of @frames. */
NEVER_NULL struct profile_stack *profile_stack_create(const struct result_frame *frames,
						      size_t depth, unsigned int ending,
						      uint64_t serial);
void profile_stack_destroy(struct profile_stack *stack);

/* Like profile_code_frame(), for frame number @index; but its caller may tell what folded code is. */
struct profile_frame profile_stack_frame(struct profile_code *code,
					 const struct profile_stack *stack, size_t index);

/* @stack as it was at @time, on the samples' clock: the names of generated code change. */
NEVER_NULL struct profile_stack *profile_stacks_date(struct profile_stacks *stacks,
						     struct profile_stack *stack, uint64_t time);

/* The stack of a sample, dated and with its leaf named. */
NEVER_NULL struct profile_stack *profile_stacks_find(struct profile_stacks *stacks, uint32_t number,
						     uint64_t time);

/* The one frame under which CPU time without samples is shown. */
NEVER_NULL struct profile_stack *profile_stacks_missing(struct profile_stacks *stacks);

#endif
