// SPDX-License-Identifier: GPL-2.0-only
/* The top-down report: the call tree from its roots, with a row for each node. */
#include "base/text.h"
#include "output/number.h"
#include "report/stacks.h"

#define INDENT 2
#define INDENTED_LEVELS 24
#define CELLS_PER_LEVEL 8 /* so that indentation takes a quarter of a terminal */
#define TEXT_LEAST_SHARE 1000 /* text hides nodes under 1/1000 of the total */

static uint64_t level_of(const struct stack_view *view, const struct profile_node *node)
{
	return node->depth - 1 - view->first_column;
}

/* Deep levels wrap around to the left, behind the number of levels that this leaves out. */
static char *indentation(uint64_t level)
{
	size_t width = text_get_terminal().width ?: SIZE_MAX;
	uint64_t levels = MIN(width / CELLS_PER_LEVEL, INDENTED_LEVELS);
	int spaces = (int)(level % levels) * INDENT;

	if (level < levels)
		return xasprintf("%*s", spaces, "");
	return xasprintf("+%s %*s", number_whole(level - level % levels).text, spaces, "");
}

/* As in "Thread worker, TID 201". */
static char *describe_group(const struct stack_view *view, const struct profile_node *node)
{
	const struct profile_grouping *grouping = &view->tree.grouping;
	size_t count;
	const struct profile_value *values = profile_tree_values(&view->tree, node->group, &count);
	struct buffer text = {};

	for (size_t i = count ? profile_grouping_level(grouping, count) : 0; i < count; i++)
		text_append(&text, "%s%s %s", text.count ? ", " : "",
			    profile_columns[grouping->columns[i]].title,
			    values[i].text ?: number_whole(values[i].number).text);
	return buffer_text(&text);
}

static void write_text(struct stack_view *view, const struct profile_node *node)
{
	AUTO_FREE char *before = indentation(level_of(view, node));
	AUTO_FREE char *group = node->function ? NULL : describe_group(view, node);

	stacks_put_cost(view, "Total", &node->total);
	stacks_put_cost(view, "Self", profile_cost_is_zero(&node->self) ? NULL : &node->self);
	stacks_put_line(view, before, node->function, node->inlined,
			group ?: (node->repeats ? " [recursive]" : ""));
}

static void write_data(struct stack_view *view, const struct profile_node *node, uint64_t id,
		       uint64_t parent)
{
	uint64_t level = level_of(view, node);

	stacks_put_groups(view, node->group);
	stacks_put_function(view, node->function, node->inlined);
	table_count(&view->table, "Depth", level);
	table_count(&view->table, "ID", id);
	table_count(&view->table, "Parent", parent ? parent : TABLE_NONE);
	stacks_put_cost(view, "Self", &node->self);
	stacks_put_cost(view, "Total", &node->total);
}

static void write_row(struct stack_view *view, uint32_t number, const uint32_t *ids)
{
	const struct profile_node *node = &view->tree.nodes.items[number];

	if (view->table.format == TABLE_TEXT)
		write_text(view, node);
	else
		write_data(view, node, ids[number], ids[node->parent]);
	table_end_row(&view->table);
}

/* Heaviest first. A parent sorts before its children, so the first N nodes always make a tree. */
static int compare_nodes(const void *first, const void *second)
{
	const struct profile_node *a = *(void *const *)first, *b = *(void *const *)second;

	return ORDER(b->total.weight, a->total.weight) ?: ORDER(a, b);
}

static bool is_row(const struct stack_view *view, const struct profile_node *node)
{
	return node->depth > view->first_column;
}

/* Returns the lightest node within -limit, or NULL if all nodes are within it. */
static const struct profile_node *last_within_limit(const struct stack_view *view)
{
	AUTO_FREE VECTOR(const struct profile_node *) rows = {};
	uint64_t limit = view->request->limit;

	vector_for_each(node, &view->tree.nodes)
		if (limit && is_row(view, node))
			vector_push(&rows, node);
	if (rows.count <= limit)
		return NULL;
	vector_sort(&rows, compare_nodes);
	return rows.items[limit - 1];
}

size_t top_down_write(struct stack_view *view)
{
	const struct profile_node *nodes = view->tree.nodes.items, *last = last_within_limit(view);
	AUTO_FREE uint32_t *ids = xcalloc(view->tree.nodes.count, sizeof(*ids));
	bool is_brief = view->table.format == TABLE_TEXT && !view->request->limit;
	uint64_t least = is_brief ? nodes->total.weight / TEXT_LEAST_SHARE : 0;
	size_t hidden = 0;

	write_row(view, 0, ids);
	for (uint32_t at = 0; (at = profile_tree_next(&view->tree, at));) {
		const struct profile_node *node = &nodes[at];

		if (!is_row(view, node))
			continue;
		if (node->total.weight < least || (last && compare_nodes(&node, &last) > 0)) {
			hidden++;
			continue;
		}
		ids[at] = view->table.count + 1;
		write_row(view, at, ids);
	}
	return hidden;
}
