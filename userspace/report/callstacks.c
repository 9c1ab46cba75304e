// SPDX-License-Identifier: GPL-2.0-only
/* The callstacks report: the heaviest distinct stacks, with recursion collapsed in text. */
#include "base/text.h"
#include "output/number.h"
#include "report/stacks.h"

#define TEXT_STACKS 20
#define LEAST_ROUNDS 3

NAMED_VECTOR(nodes, const struct profile_node *);

/* A run of @length frames that is repeated @rounds times, as recursion makes. */
struct cycle {
	size_t length;
	size_t rounds;
};

static bool same_frame(const struct profile_node *a, const struct profile_node *b)
{
	return a->function == b->function && a->inlined == b->inlined;
}

/*
 * Finds the cycle at the start of @frames that covers the most, or else gives just the first
 * frame.
 */
static struct cycle find_cycle(const struct profile_node *const *frames, size_t count)
{
	struct cycle best = { 1, 1 };

	for (size_t length = 1; length <= PROFILE_MAX_CYCLE; length++) {
		size_t end = length;

		while (end < count && same_frame(frames[end], frames[end - length]))
			end++;
		if (end / length >= LEAST_ROUNDS &&
		    end / length * length > best.length * best.rounds)
			best = (struct cycle){ length, end / length };
	}
	return best;
}

/* Only the first line of a stack has its figures, and so a @leaf. */
static void write_line(struct stack_view *view, const struct profile_node *leaf,
		       const struct profile_node *frame, const char *after)
{
	stacks_put_cost(view, "Self", leaf ? &leaf->self : NULL);
	stacks_put_cost(view, "Total", leaf ? &leaf->total : NULL);
	stacks_put_groups(view, leaf ? leaf->group : 0);
	stacks_put_line(view, leaf || !frame ? "" : "  ", frame ? frame->function : NULL,
			frame && frame->inlined, after);
	table_end_row(&view->table);
}

static char *describe(struct cycle cycle)
{
	if (cycle.length == 1)
		return xasprintf(" [%s times]", number_grouped(cycle.rounds).text);
	return xasprintf(" [the last %zu frames, %s times]", cycle.length,
			 number_grouped(cycle.rounds).text);
}

static void write_text(struct stack_view *view, const struct nodes *frames)
{
	if (view->table.count)
		write_line(view, NULL, NULL, "");
	for (size_t at = 0; at < frames->count;) {
		struct cycle cycle = find_cycle(frames->items + at, frames->count - at);
		AUTO_FREE char *note = cycle.rounds > 1 ? describe(cycle) : NULL;

		for (size_t i = 0; i < cycle.length; i++)
			write_line(view, at + i ? NULL : frames->items[0], frames->items[at + i],
				   note && i + 1 == cycle.length ? note : "");
		at += cycle.length * cycle.rounds;
	}
}

static void put_folded(struct stack_view *view, const struct nodes *frames)
{
	CLEANUP(buffer_deinit) struct buffer cell = {};

	for (size_t i = frames->count; i--;) {
		AUTO_FREE char *name = profile_spell_folded(frames->items[i]->function->name);

		text_append(&cell, "%s%s%s", name, frames->items[i]->inlined ? " [inlined]" : "",
			    i ? ";" : "");
	}
	table_text(&view->table, "Stack", buffer_text(&cell));
}

static void put_list(struct stack_view *view, const struct nodes *frames)
{
	table_begin_list(&view->table, "stack");
	for (size_t i = frames->count; i--;) {
		table_begin_item(&view->table);
		stacks_put_function(view, frames->items[i]->function, frames->items[i]->inlined);
	}
}

static void write_data(struct stack_view *view, const struct profile_node *leaf,
		       const struct nodes *frames)
{
	stacks_put_groups(view, leaf->group);
	stacks_put_function(view, leaf->function, leaf->inlined);
	stacks_put_cost(view, "Self", &leaf->self);
	stacks_put_cost(view, "Total", &leaf->total);
	if (view->table.format == TABLE_CSV)
		put_folded(view, frames);
	else
		put_list(view, frames);
	table_end_row(&view->table);
}

/* The tree's root has no frames, and so serves as the row of titles. */
static void write_stack(struct stack_view *view, const struct profile_node *leaf)
{
	const struct profile_node *nodes = view->tree.nodes.items;
	AUTO_FREE struct nodes frames = {};

	for (const struct profile_node *at = leaf; at->function; at = &nodes[at->parent])
		vector_push(&frames, at);
	if (view->table.format != TABLE_TEXT)
		write_data(view, leaf, &frames);
	else if (frames.count)
		write_text(view, &frames);
	else
		write_line(view, NULL, NULL, "");
}

static int compare_leaves(const void *first, const void *second)
{
	const struct profile_node *a = *(void *const *)first, *b = *(void *const *)second;

	return ORDER(b->self.weight, a->self.weight) ?: ORDER(a, b);
}

size_t callstacks_write(struct stack_view *view)
{
	size_t limit = view->request->limit ?:
			       (view->table.format == TABLE_TEXT ? TEXT_STACKS : SIZE_MAX);
	AUTO_FREE struct nodes leaves = {};

	vector_for_each(node, &view->tree.nodes)
		if (!profile_cost_is_zero(&node->self))
			vector_push(&leaves, node);
	vector_sort(&leaves, compare_leaves);
	write_stack(view, view->tree.nodes.items);
	for (size_t i = 0; i < MIN(leaves.count, limit); i++)
		write_stack(view, leaves.items[i]);
	return leaves.count - MIN(leaves.count, limit);
}
