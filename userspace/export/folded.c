// SPDX-License-Identifier: GPL-2.0-only
/*
 * Folded stacks, which flame graph tools read: a sorted line for each stack, of the form
 * "process;outermost;...;innermost WEIGHT". The weight is the lead event's. For waits it is in
 * nanoseconds, and a last frame such as "[futex]" gives the cause.
 */
#include <inttypes.h>

#include "export/export.h"
#include "query/tree.h"
#include "query/wait_tally.h"
#include "schedule/schedule.h"

static const char *field_of(const struct profile_tree *tree, const struct profile_node *node)
{
	size_t count;

	if (node->function)
		return node->function->name;
	return profile_tree_values(tree, node->group, &count)->text;
}

static void write_lines(const struct profile_tree *tree, FILE *out)
{
	AUTO_FREE VECTOR(const char *) fields = {};

	for (uint32_t at = 0; (at = profile_tree_next(tree, at));) {
		const struct profile_node *node = &tree->nodes.items[at];

		fields.count = node->depth - 1;
		vector_push(&fields, field_of(tree, node));
		if (!node->self.weight)
			continue;
		for (size_t i = 0; i < fields.count; i++) {
			fputs(fields.items[i], out);
			fputc(i + 1 < fields.count ? ';' : ' ', out);
		}
		fprintf(out, "%" PRIu64 "\n", node->self.weight);
	}
}

static struct error *fold_samples(struct profile_query *query, FILE *out)
{
	CLEANUP(profile_tree_deinit)
	struct profile_tree tree = { { { COLUMN_PROCESS }, 1 }, .spell = profile_spell_folded };
	struct error *error = profile_tree_build(&tree, query);

	if (!error)
		write_lines(&tree, out);
	return error;
}

static struct error *fold_waits(struct profile_query *query, FILE *out)
{
	static const struct profile_schedule_visitor visitor = { profile_wait_tally_add,
								 .wants_stacks = true };
	CLEANUP(profile_wait_tally_deinit)
	struct profile_wait_tally tally = { { { COLUMN_PROCESS, COLUMN_STACK, COLUMN_CAUSE }, 3 } };
	struct error *error;

	profile_code_want_sources(query->code);
	error = profile_schedule_replay(query, &visitor, &tally);
	if (error)
		return error;
	group_by_sort(&tally.rows, NULL);
	vector_for_each(row, &tally.rows) {
		AUTO_FREE char *process = profile_spell_folded(row->values[0].text);
		const char *stack = row->values[1].text;

		fprintf(out, "%s;%s%s[%s] %" PRIu64 "\n", process, stack, *stack ? ";" : "",
			row->values[2].text, row->sum.time);
	}
	return NULL;
}

static struct error *write_export(struct profile_query *query, const struct export_request *request,
				  FILE *out)
{
	query->filter.scope = FILTER_STACKS;
	return (request->waits ? fold_waits : fold_samples)(query, out);
}

const struct export_format export_folded = { "folded", write_export, EXPORT_TAKES_WAITS };
