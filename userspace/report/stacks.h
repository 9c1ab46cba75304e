/* SPDX-License-Identifier: GPL-2.0-only */
/* The reports that are views of the call tree: callstacks, top-down and callers. */
#ifndef REPORT_STACKS_H
#define REPORT_STACKS_H

#include "query/tree.h"
#include "report/cells.h"

extern const struct report_kind report_callstacks, report_top_down, report_callers;

struct stack_view {
	const struct report_request *request;
	struct profile_tree tree;
	size_t first_column; /* those of the grouping before it say nothing, and are not shown */
	struct table table;
};

/* Each writes its rows, and returns how many it left out. */
size_t callstacks_write(struct stack_view *view);
size_t top_down_write(struct stack_view *view);
size_t callers_write(struct stack_view *view);

/* NULL without a function, and for the root of broken stacks. */
const char *stacks_module_of(const struct profile_function *function);

/* Cells. Group 0 has empty ones, as has a NULL function or cost. */
void stacks_put_groups(struct stack_view *view, uint32_t group);
void stacks_put_function(struct stack_view *view, const struct profile_function *function,
			 bool inlined);
void stacks_put_cost(struct stack_view *view, const char *name, const struct profile_cost *cost);

/* For text: the module, then a cell of @before, the function with any mark, and @after. */
void stacks_put_line(struct stack_view *view, const char *before,
		     const struct profile_function *function, bool inlined, const char *after);

#endif
