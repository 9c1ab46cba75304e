/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The reports that show the call tree: callstacks, top-down and callers. stacks.c builds the tree
 * and begins the report, and each kind has a file that writes its rows.
 */
#ifndef REPORT_STACKS_H
#define REPORT_STACKS_H

#include "query/tree.h"
#include "report/cells.h"

extern const struct report_kind report_callstacks, report_top_down, report_callers;

struct stack_view {
	const struct report_request *request;
	struct profile_tree tree;
	size_t first_column; /* 1 to hide the default column of containers when there is only one */
	struct table table;
};

/* Each writes its rows, and returns how many it left out. */
size_t callstacks_write(struct stack_view *view);
size_t top_down_write(struct stack_view *view);
size_t callers_write(struct stack_view *view);

/* The name of @function's module. It is NULL for no function, and for the root of broken stacks. */
const char *stacks_module_of(const struct profile_function *function);

/* These add cells to the row. Group 0 gives empty ones, as does a NULL function or cost. */
void stacks_put_groups(struct stack_view *view, uint32_t group);
void stacks_put_function(struct stack_view *view, const struct profile_function *function,
			 bool inlined);
void stacks_put_cost(struct stack_view *view, const char *name, const struct profile_cost *cost);

/* For text: adds the module, and then one cell of @before, the function and @after. */
void stacks_put_line(struct stack_view *view, const char *before,
		     const struct profile_function *function, bool inlined, const char *after);

#endif
