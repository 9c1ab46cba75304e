// SPDX-License-Identifier: GPL-2.0-only
#include "query/comparison.h"

#include <math.h>

struct side {
	struct profile_comparison *comparison;
	size_t index;
	const struct profile_metrics *metrics;
	const struct profile *other;
	struct map texts; /* from the profile's own to the comparison's */
	struct map names; /* from functions to what profile_common_name() gives */
	struct map lines; /* from sources to what line_of() gives */
};

static const char *shared(struct side *side, const char *text)
{
	return map_get_or_put(&side->texts, (uintptr_t)text,
			      names_intern(&side->comparison->names, text));
}

static struct profile_value function_value(struct side *side,
					   const struct profile_function *function)
{
	const char *name = map_get_or_put(&side->names, (uintptr_t)function,
					  profile_common_name(function, side->other));

	if (function->named || name != function->name)
		return (struct profile_value){ shared(side, name) };
	return (struct profile_value){ shared(side, name),
				       (uintptr_t)shared(side, function->module->hash) };
}

/* An edit moves lines, so those of another build are taken together, as "burn.c:*". */
static const char *line_of(struct side *side, const struct profile_frame *leaf)
{
	struct names *names = &side->comparison->names;

	if (profile_has_same_file(side->other, leaf->function->module))
		return names_intern(names, leaf->source->position);
	return names_print(names, "%s:*", basename(leaf->source->file));
}

/* Within a result, a hash or an id tells equal names apart. Those differ between results. */
static struct profile_value value_of(struct side *side, enum profile_column column,
				     const struct profile_sample *sample)
{
	const struct profile_container *container = sample->thread->container;
	const struct profile_frame *leaf = &sample->stack->leaf;
	struct profile_value value = profile_column_value(column, sample);

	if (column == COLUMN_SOURCE_LINE && leaf->source && leaf->source->file)
		return (struct profile_value){ map_get_or_put(&side->lines, (uintptr_t)leaf->source,
							      line_of(side, leaf)) };
	switch (column) {
	case COLUMN_FUNCTION:
		return function_value(side, leaf->function);
	case COLUMN_SOURCE_FUNCTION:
		return function_value(side, leaf->source ? leaf->source->function : leaf->function);
	case COLUMN_MODULE:
		return (struct profile_value){ shared(side, leaf->function->module->base_name) };
	case COLUMN_CONTAINER:
		return (struct profile_value){ shared(
			side, *container->facts.container_name ? container->facts.container_name :
								 container->label) };
	default:
		return value.text ? (struct profile_value){ shared(side, value.text) } : value;
	}
}

static void add_sample(void *context, const struct profile_sample *sample)
{
	struct side *side = context;
	struct profile_comparison *comparison = side->comparison;
	struct profile_cost cost = profile_cost_of(side->metrics, sample);
	struct profile_value key[COLUMN_COUNT];
	struct profile_pair *row;

	if (profile_cost_is_zero(&cost))
		return;
	for (size_t i = 0; i < comparison->grouping.count; i++)
		key[i] = value_of(side, comparison->grouping.columns[i], sample);
	row = dict_get(&comparison->rows, key, comparison->grouping.count * sizeof(*key),
		       (struct profile_pair){});
	profile_cost_add(&row->costs[side->index], &cost);
}

static struct error *add_side(struct profile_comparison *comparison, size_t index)
{
	struct profile_query *query = comparison->queries[index];
	struct side side = { comparison, index, &query->metrics,
			     comparison->queries[!index]->profile };
	struct error *error;

	if (profile_grouping_needs_sources(&comparison->grouping))
		profile_code_want_sources(query->code);
	error = profile_replay(query, add_sample, &side);
	map_deinit(&side.texts);
	map_deinit(&side.names);
	map_deinit(&side.lines);
	return error;
}

static int compare_rows(const void *first, const void *second)
{
	const struct profile_pair *a = first, *b = second;

	return ORDER(a->change.is_noise, b->change.is_noise) ?:
		       ORDER(fabs(b->change.difference), fabs(a->change.difference));
}

/* A thread's id differs from run to run, and so may the directory of a source file. */
static void drop_companions(struct profile_grouping *grouping)
{
	const struct profile_grouping asked = *grouping;

	grouping->count = 0;
	for (size_t i = 0; i < asked.count; i++)
		if (profile_grouping_level(&asked, i + 1) == i)
			grouping->columns[grouping->count++] = asked.columns[i];
}

struct error *profile_comparison_build(struct profile_comparison *comparison)
{
	struct error *error = profile_check_comparable(comparison->queries[SIDE_BEFORE],
						       comparison->queries[SIDE_AFTER]);

	drop_companions(&comparison->grouping);
	for (size_t side = 0; side < SIDE_COUNT; side++)
		error = error ?: add_side(comparison, side);
	if (error)
		return error;
	profile_basis_init(&comparison->basis, comparison->queries[SIDE_BEFORE],
			   comparison->queries[SIDE_AFTER], comparison->by);
	vector_for_each(row, &comparison->rows)
		row->change = profile_change_of(&comparison->basis, row->costs);
	group_by_sort(&comparison->rows, compare_rows);
	return NULL;
}

void profile_comparison_deinit(struct profile_comparison *comparison)
{
	dict_deinit(&comparison->rows);
	names_deinit(&comparison->names);
}
