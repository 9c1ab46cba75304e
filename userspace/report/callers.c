// SPDX-License-Identifier: GPL-2.0-only
/* The callers report: each function's self and total time, and the functions that call it. */
#include "query/callers.h"

#include <math.h>

#include "output/number.h"
#include "report/stacks.h"

/* A NULL @callee gives an empty line. */
static void write_callee_line(struct stack_view *view, const struct profile_callee *callee)
{
	stacks_put_cost(view, "Total", callee ? &callee->total : NULL);
	stacks_put_cost(view, "Self", callee ? &callee->self : NULL);
	stacks_put_groups(view, callee ? callee->group : 0);
	stacks_put_line(view, "", callee ? callee->function : NULL, callee && callee->inlined, "");
	table_end_row(&view->table);
}

static void write_caller_line(struct stack_view *view, const struct profile_callee *callee,
			      const struct profile_caller *caller)
{
	double share = profile_percent(caller->total.weight, callee->total.weight);
	AUTO_FREE char *before = xasprintf("  %5s%% %s ",
					   isnan(share) ? "-" : number_fixed(share, 1).text,
					   caller->inlined ? "inlined in" : "from");

	stacks_put_cost(view, "Total", &caller->total);
	stacks_put_cost(view, "Self", NULL);
	stacks_put_groups(view, 0);
	stacks_put_line(view, before, caller->function, false, "");
	table_end_row(&view->table);
}

static void write_text(struct stack_view *view, const struct profile_callee *callee)
{
	if (view->table.count)
		write_callee_line(view, NULL);
	write_callee_line(view, callee);
	for (size_t i = 0; i < callee->caller_count; i++)
		write_caller_line(view, callee, &callee->callers[i]);
}

static void put_callee(struct stack_view *view, const struct profile_callee *callee)
{
	stacks_put_groups(view, callee->group);
	stacks_put_function(view, callee->function, callee->inlined);
	stacks_put_cost(view, "Self", &callee->self);
	stacks_put_cost(view, "Total", &callee->total);
}

/* @caller is NULL for a function that has none. */
static void put_caller(struct stack_view *view, const struct profile_callee *callee,
		       const struct profile_caller *caller)
{
	struct table *table = &view->table;

	table_text(table, "Caller", caller ? caller->function->name : NULL);
	table_text(table, "Caller Module", stacks_module_of(caller ? caller->function : NULL));
	table_flag(table, "Call Inlined", caller && caller->inlined);
	cells_cost(table, view->tree.query, "Call", caller ? &caller->total : NULL,
		   callee->total.weight);
}

/* JSON lists the callers within their function's row, while CSV has a row for each. */
static void write_data(struct stack_view *view, const struct profile_callee *callee)
{
	struct table *table = &view->table;

	put_callee(view, callee);
	table_begin_list(table, "callers");
	if (table->format == TABLE_CSV && !callee->caller_count)
		put_caller(view, callee, NULL);
	for (size_t i = 0; i < callee->caller_count; i++) {
		if (table->format == TABLE_CSV && i) {
			table_end_row(table);
			put_callee(view, callee);
		}
		table_begin_item(table);
		put_caller(view, callee, &callee->callers[i]);
	}
	table_end_row(table);
}

size_t callers_write(struct stack_view *view)
{
	void (*write_rows)(struct stack_view *, const struct profile_callee *) =
		view->table.format == TABLE_TEXT ? write_text : write_data;
	size_t limit = view->request->limit ?: SIZE_MAX, count = 0;
	struct profile_callers callers;

	profile_callers_init(&callers, &view->tree);
	write_rows(view, &(struct profile_callee){});
	vector_for_each(callee, &callers.callees)
		if (profile_filter_shows(&view->tree.query->filter, callee->function) &&
		    count++ < limit)
			write_rows(view, callee);
	profile_callers_deinit(&callers);
	return count - MIN(count, limit);
}
