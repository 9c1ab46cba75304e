// SPDX-License-Identifier: GPL-2.0-only
#include "profile/comparison.h"

#include <math.h>

struct side {
	struct profile_comparison *comparison;
	size_t index;
	struct map texts; /* from the profile's own to the comparison's */
	struct map names; /* from functions to what profile_common_name() gives */
};

static const char *shared(struct side *side, const char *text)
{
	const char *known = map_get(&side->texts, (uintptr_t)text);

	if (!known) {
		known = names_intern(&side->comparison->names, text);
		map_put(&side->texts, (uintptr_t)text, (void *)known);
	}
	return known;
}

static struct profile_value function_value(struct side *side,
					   const struct profile_function *function)
{
	const char *name = map_get(&side->names, (uintptr_t)function);

	if (!name) {
		name = profile_common_name(function, side->comparison->profiles[!side->index]);
		map_put(&side->names, (uintptr_t)function, (void *)name);
	}
	if (function->named || name != function->name)
		return (struct profile_value){ shared(side, name) };
	return (struct profile_value){ shared(side, name),
				       (uintptr_t)shared(side, function->module->hash) };
}

/* What sets namesakes apart within a result, a hash or an id, is another in each. */
static struct profile_value value_of(struct side *side, enum profile_column column,
				     const struct profile_sample *sample)
{
	const struct profile_container *container = sample->thread->container;
	const struct profile_frame *leaf = &sample->stack->leaf;
	struct profile_value value = profile_column_value(column, sample);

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
	struct profile_cost cost = profile_cost_of(&comparison->metrics[side->index], sample);
	struct profile_value key[COLUMN_COUNT];
	uint32_t row;
	bool added;

	if (profile_cost_is_zero(&cost))
		return;
	for (size_t i = 0; i < comparison->grouping.count; i++)
		key[i] = value_of(side, comparison->grouping.columns[i], sample);
	row = pool_intern(&comparison->keys, key, comparison->grouping.count * sizeof(*key),
			  &added);
	if (added)
		vector_push(&comparison->rows, (struct profile_pair){});
	profile_cost_add(&comparison->rows.items[row].costs[side->index], &cost);
}

static struct error *add_side(struct profile_comparison *comparison, size_t index,
			      const struct profile_filter *filter)
{
	struct profile *profile = comparison->profiles[index];
	struct side side = { comparison, index };
	struct error *error;

	profile_metrics_init(&comparison->metrics[index], profile);
	if (profile_grouping_needs_sources(&comparison->grouping))
		profile_code_want_sources(&profile->code);
	error = profile_replay(profile, filter, add_sample, &side);
	map_deinit(&side.texts);
	map_deinit(&side.names);
	return error;
}

static struct profile_share share_of(const struct profile_comparison *comparison,
				     const struct profile_pair *row, size_t side)
{
	return (struct profile_share){
		{ row->costs[side].samples, row->costs[side].weight },
		comparison->profiles[side]->totals[comparison->metrics[side].lead]
	};
}

static int compare_rows(const void *first, const void *second, void *context)
{
	const struct profile_pair *a = first, *b = second;
	const struct profile_grouping *grouping = context;
	int order = ORDER(a->change.is_noise, b->change.is_noise);

	order = order ?: ORDER(fabs(b->change.points), fabs(a->change.points));
	return order ?: profile_values_order(a->values, b->values, grouping->count);
}

static void rank(struct profile_comparison *comparison)
{
	for (size_t i = 0; i < comparison->rows.count; i++) {
		struct profile_pair *row = &comparison->rows.items[i];

		row->values = pool_key(&comparison->keys, i);
		row->change = profile_change_between(share_of(comparison, row, SIDE_BEFORE),
						     share_of(comparison, row, SIDE_AFTER));
	}
	vector_sort_with(&comparison->rows, compare_rows, &comparison->grouping);
}

/* A thread's id is another in each run, as the directory of a source file may be. */
static void drop_companions(struct profile_grouping *grouping)
{
	const struct profile_grouping asked = *grouping;

	grouping->count = 0;
	for (size_t i = 0; i < asked.count; i++)
		if (profile_grouping_level(&asked, i + 1) == i)
			grouping->columns[grouping->count++] = asked.columns[i];
}

struct error *profile_comparison_build(struct profile_comparison *comparison,
				       const struct profile_filter *filter)
{
	struct error *error = profile_check_comparable(comparison->profiles[SIDE_BEFORE],
						       comparison->profiles[SIDE_AFTER]);

	drop_companions(&comparison->grouping);
	for (size_t side = 0; side < SIDE_COUNT; side++)
		error = error ?: add_side(comparison, side, filter);
	rank(comparison);
	return error;
}

void profile_comparison_deinit(struct profile_comparison *comparison)
{
	vector_deinit(&comparison->rows);
	names_deinit(&comparison->names);
	pool_deinit(&comparison->keys);
}
