/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A call tree with costs, for the reports of stacks. Below its top come the levels of the grouping.
 * Below those, a broken stack has a label that says why. Then come the functions, from the
 * outermost to the innermost.
 */
#ifndef QUERY_TREE_H
#define QUERY_TREE_H

#include "query/call_tree.h"
#include "query/group_by.h"

#define PROFILE_MAX_NODES (1 << 23)
#define PROFILE_MAX_CYCLE 16

/* Nodes refer to each other by number. The top is 0, and a parent's is below its children's. */
struct profile_node {
	const struct profile_function *function; /* NULL in the top and in a group */
	uint32_t parent;
	uint32_t child; /* the first, or 0 */
	uint32_t sibling; /* the next, or 0 */
	uint32_t depth;
	uint32_t group; /* the same in a group's node and in all the functions below it */
	bool inlined;
	bool repeats; /* deeper calls were folded into it */
	struct profile_cost self;
	struct profile_cost total;
};

/* Set the first four members, and zero the rest. */
struct profile_tree {
	struct profile_grouping grouping;
	size_t max_nodes; /* 0: PROFILE_MAX_NODES */
	/* Keep one round of a recursion through up to PROFILE_MAX_CYCLE frames. */
	bool folds_recursion;
	/*
	 * If set, returns a name as it is to be written, to be freed. Functions and groups that are
	 * spelled alike then share a node, and siblings go by name. Otherwise the heaviest is first.
	 */
	char *(*spell)(const char *name);

	struct profile_query *query;
	VECTOR(struct profile_node) nodes;
	DICT(uint32_t) groups; /* nodes, by their values */
};

/* Replays @query. Only samples of the lead event, and of the one that measures time, count. */
MUST_CHECK struct error *profile_tree_build(struct profile_tree *tree, struct profile_query *query);
void profile_tree_deinit(struct profile_tree *tree);

/* The node after @number, depth first; 0 after the last. Start from 0. */
uint32_t profile_tree_next(const struct profile_tree *tree, uint32_t number);

/* The values that a node is under, and how many. A group of an upper level has only the first. */
const struct profile_value *profile_tree_values(const struct profile_tree *tree, uint32_t group,
						size_t *count);

/* By name, then by module. */
int profile_function_order(const struct profile_function *a, const struct profile_function *b);

#endif
