/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From a call tree to each function's totals and direct callers, within each group. A sample counts
 * once for a function or a call, however often its stack has it.
 */
#ifndef QUERY_CALLERS_H
#define QUERY_CALLERS_H

#include "query/tree.h"

struct profile_caller {
	const struct profile_function *function;
	struct profile_cost total; /* of the samples whose stacks have this call */
	bool inlined; /* the callee always is, in this caller */
	uint32_t callee;
	uint32_t on_path; /* while the tree is walked: how often the current path has it */
};

struct profile_callee {
	const struct profile_function *function;
	uint32_t group;
	bool inlined; /* wherever it occurs */
	struct profile_cost self;
	struct profile_cost total;
	const struct profile_caller *callers; /* heaviest first */
	size_t caller_count;
	uint32_t on_path; /* as in a caller */
};

struct profile_callers {
	DICT(struct profile_callee) callees; /* heaviest total first */
	DICT(struct profile_caller) callers;
};

void profile_callers_init(struct profile_callers *callers, const struct profile_tree *tree);
void profile_callers_deinit(struct profile_callers *callers);

#endif
