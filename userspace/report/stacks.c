// SPDX-License-Identifier: GPL-2.0-only
#include "report/stacks.h"

void stacks_put_groups(struct stack_view *view, uint32_t group)
{
	size_t count;
	const struct profile_value *values = profile_tree_values(&view->tree, group, &count);

	for (size_t i = view->first_column; i < view->tree.grouping.count; i++)
		cells_value(&view->table, view->tree.grouping.columns[i],
			    i < count ? &values[i] : NULL);
}

const char *stacks_module_of(const struct profile_function *function)
{
	return function && *function->module->name ? function->module->name : NULL;
}

void stacks_put_function(struct stack_view *view, const struct profile_function *function,
			 bool inlined)
{
	table_text(&view->table, "Function", function ? function->name : NULL);
	table_text(&view->table, "Module", stacks_module_of(function));
	table_flag(&view->table, "Inlined", inlined);
}

void stacks_put_cost(struct stack_view *view, const char *name, const struct profile_cost *cost)
{
	cells_cost(&view->table, view->tree.query, name, cost,
		   view->tree.nodes.items[0].total.weight);
}

void stacks_put_line(struct stack_view *view, const char *before,
		     const struct profile_function *function, bool inlined, const char *after)
{
	AUTO_FREE char *line = xasprintf("%s%s%s%s", before, function ? function->name : "",
					 inlined ? " [inlined]" : "", after);

	table_text(&view->table, "Module", stacks_module_of(function));
	table_text(&view->table, "Function", line);
}

/* Every row shows its function and module anyway, so those are taken out of the grouping. */
static struct error *choose_grouping(const struct profile_grouping *asked,
				     struct profile_grouping *grouping)
{
	if (!asked->count)
		*grouping = (struct profile_grouping){ { COLUMN_CONTAINER }, 1 };
	for (size_t i = 0; i < asked->count; i++)
		if (asked->columns[i] != COLUMN_FUNCTION && asked->columns[i] != COLUMN_MODULE)
			grouping->columns[grouping->count++] = asked->columns[i];
	if (profile_grouping_has(asked, COLUMN_FUNCTION) ||
	    !profile_grouping_has(asked, COLUMN_MODULE))
		return NULL;
	return error_remedy(
		error_usage("stacks cannot be grouped by module, as they cross several"),
		"use -filter module=NAME, or -report hotspots -group-by module");
}

static struct error *check_for_stacks(const struct profile *profile)
{
	if (profile->has_stacks || !profile->outcome.counts.stored)
		return NULL;
	return error_remedy(
		error_new("the result '%s' has no call stacks", profile->reader.path),
		"use -report hotspots; or collect again without -no-stacks, with an event that is not precise");
}

static void write_view(struct stack_view *view, FILE *out)
{
	const struct report_request *request = view->request;
	size_t hidden;

	view->first_column = !request->grouping.count &&
			     profile_query_container_count(view->tree.query) < 2;
	report_begin(&view->table, request, view->tree.query, out);
	if (request->kind == &report_callstacks)
		hidden = callstacks_write(view);
	else if (request->kind == &report_top_down)
		hidden = top_down_write(view);
	else
		hidden = callers_write(view);
	report_finish(&view->table, hidden,
		      view->tree.nodes.count > 1 ? "No function passes the filter." :
						   REPORT_NO_SAMPLES);
}

static struct error *run_report(struct profile_query *query, const struct report_request *request,
				FILE *out)
{
	struct stack_view view = { request };
	struct error *error = choose_grouping(&request->grouping, &view.tree.grouping) ?:
				      check_for_stacks(query->profile);

	if (error)
		return error;
	query->filter.scope = request->kind == &report_callers ? FILTER_ROWS : FILTER_STACKS;
	view.tree.folds_recursion = request->kind == &report_top_down &&
				    request->format == TABLE_TEXT;
	error = profile_tree_build(&view.tree, query);
	if (!error)
		write_view(&view, out);
	profile_tree_deinit(&view.tree);
	return error;
}

const struct report_kind report_callstacks = { "callstacks", run_report, COLUMNS_OF_SAMPLES };
const struct report_kind report_top_down = { "top-down", run_report, COLUMNS_OF_SAMPLES };
const struct report_kind report_callers = { "callers", run_report, COLUMNS_OF_SAMPLES };
