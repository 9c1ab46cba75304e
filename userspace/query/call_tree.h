/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Call trees. Stacks that begin with the same frames share the nodes for them, so one number, that
 * of its innermost node, stands for a whole stack. A node is called a call.
 *
 * Every tree of stacks is made here, in one of two ways. A placer walks the stacks of a replay. A
 * graft copies stacks from one tree into another that tells frames apart differently. Both remember
 * what they have done, so that the callers that many stacks share are visited once.
 */
#ifndef QUERY_CALL_TREE_H
#define QUERY_CALL_TREE_H

#include "base/dict.h"
#include "profile/query.h"

/* What a frame's number means is up to the owner of the tree. */
struct profile_call {
	uint32_t caller;
	uint32_t frame;
};

/* Call 0 is the root, which is the empty stack. A caller's number is below those of its callees. */
struct call_tree {
	struct pool calls;
};

/* The call of @frame from @caller, added if it is new. */
static inline uint32_t call_tree_enter(struct call_tree *tree, uint32_t caller, uint32_t frame)
{
	return pool_intern(&tree->calls, &(struct profile_call){ caller, frame },
			   sizeof(struct profile_call), NULL);
}

/* @root_frame must be the frame of no other call. */
static inline void call_tree_init(struct call_tree *tree, uint32_t root_frame)
{
	*tree = (struct call_tree){};
	call_tree_enter(tree, 0, root_frame);
}

static inline void call_tree_deinit(struct call_tree *tree)
{
	pool_deinit(&tree->calls);
}

static inline size_t call_tree_count(const struct call_tree *tree)
{
	return pool_count(&tree->calls);
}

/* The calls as an array, which moves when one is added. */
static inline const struct profile_call *call_tree_calls(const struct call_tree *tree)
{
	return (const struct profile_call *)tree->calls.bytes.items;
}

/* A place in a function. Each inlined function has a frame of its own. */
struct profile_place {
	const struct profile_function *function;
	const char *file; /* interned; NULL if the line is unknown */
	uint64_t offset; /* see profile_code_offset() */
	uint32_t line;
	uint32_t inlined; /* 1 if it lies inside the frame of its caller */
};

/* Set the first four members, and zero the rest. A replay can have only one placer. */
struct call_placer {
	struct profile_query *query;
	/* Returns the node for @frame below @caller. It is never 0. */
	uint32_t (*enter)(struct call_placer *placer, uint32_t caller,
			  const struct profile_place *frame);
	bool by_function; /* frames have no file, line or offset */
	bool without_inlined;

	bool is_full; /* set by its owner, to stop in the middle of a stack */
	DICT(uint32_t) placed; /* by stack and top, for stacks that lie below several */
};

/*
 * Enters the frames of @stack below @top, from the outermost, and returns the innermost's node. If
 * the stack is not whole, a label that says why comes first.
 */
uint32_t call_placer_add(struct call_placer *placer, uint32_t top, struct profile_stack *stack);

/* Enters a frame that is only a name. */
uint32_t call_placer_add_label(struct call_placer *placer, uint32_t caller, const char *name);
void call_placer_deinit(struct call_placer *placer);

/* Set the first four members, and zero the rest. */
struct call_graft {
	const struct call_tree *from;
	struct call_tree *to;
	/* The frame in @to for a call of @from. It is asked about callers before their callees. */
	uint32_t (*frame_of)(void *context, uint32_t call);
	void *context;

	DICT(uint32_t) copies; /* by call and top */
};

/* Copies the stack that ends in @innermost to below @top, and returns the copy of that call. */
uint32_t call_graft_add(struct call_graft *graft, uint32_t top, uint32_t innermost);
void call_graft_deinit(struct call_graft *graft);

#endif
