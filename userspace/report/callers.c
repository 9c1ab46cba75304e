// SPDX-License-Identifier: GPL-2.0-only
/* Each function's self and total time, and who calls it. */
#include "query/callers.h"

#include <math.h>

#include "output/number.h"
#include "report/stacks.h"

/* Without @callee, an empty line. */
static void write_callee_line(struct stack_view *view, const struct profile_callee *callee)
{
	stacks_put_cost(view, "Total", callee ? &callee->total : NULL);
	stacks_put_cost(view, "Self", callee ? &callee->self : NULL);
	stacks_put_groups(view, callee ? callee->group : 0);
	stacks_put_line(view, "", callee ? callee->function : NULL, callee && callee->inlined, "");
	sheet_end_row(&view->sheet);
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
	sheet_end_row(&view->sheet);
}

static void write_text(struct stack_view *view, const struct profile_callee *callee)
{
	if (view->sheet.count)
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
static void put_caller(struct sheet *sheet, const struct profile_callee *callee,
		       const struct profile_caller *caller)
{
	sheet_text(sheet, "Caller", caller ? caller->function->name : NULL);
	sheet_text(sheet, "Caller Module", stacks_module_of(caller ? caller->function : NULL));
	sheet_flag(sheet, "Call Inlined", caller && caller->inlined);
	sheet_cost(sheet, "Call", caller ? &caller->total : NULL, callee->total.weight);
}

static void write_csv(struct stack_view *view, const struct profile_callee *callee)
{
	for (size_t i = 0; i < MAX(callee->caller_count, 1); i++) {
		put_callee(view, callee);
		put_caller(&view->sheet, callee, callee->caller_count ? &callee->callers[i] : NULL);
		sheet_end_row(&view->sheet);
	}
}

static void write_json(struct stack_view *view, const struct profile_callee *callee)
{
	put_callee(view, callee);
	sheet_start_list(&view->sheet, "callers");
	for (size_t i = 0; i < callee->caller_count; i++) {
		sheet_start_item(&view->sheet);
		put_caller(&view->sheet, callee, &callee->callers[i]);
	}
	sheet_end_row(&view->sheet);
}

size_t callers_write(struct stack_view *view)
{
	static void (*const writers[])(struct stack_view *, const struct profile_callee *) = {
		[REPORT_TEXT] = write_text,
		[REPORT_CSV] = write_csv,
		[REPORT_JSON] = write_json,
	};
	size_t limit = view->request->limit ?: SIZE_MAX, count = 0;
	struct profile_callers callers;

	profile_callers_init(&callers, &view->tree);
	writers[view->sheet.format](view, &(struct profile_callee){});
	vector_for_each(callee, &callers.callees)
		if (profile_filter_shows(&view->request->filter, callee->function) &&
		    count++ < limit)
			writers[view->sheet.format](view, callee);
	profile_callers_deinit(&callers);
	return count - MIN(count, limit);
}
