// SPDX-License-Identifier: GPL-2.0-only
#include "query/tally.h"

void profile_tally_init(struct profile_tally *tally, struct profile *profile,
			const struct profile_grouping *grouping)
{
	*tally = (struct profile_tally){ .profile = profile, .grouping = *grouping };
	if (profile_grouping_needs_sources(grouping))
		profile_code_want_sources(&profile->code);
}

void profile_tally_deinit(struct profile_tally *tally)
{
	pool_deinit(&tally->keys);
	vector_deinit(&tally->counts);
	vector_deinit(&tally->rows);
}

void profile_tally_add(struct profile_tally *tally, const struct profile_sample *sample)
{
	size_t events = tally->profile->run->event_count, row;
	struct profile_value key[COLUMN_COUNT];
	bool added;

	for (size_t i = 0; i < tally->grouping.count; i++)
		key[i] = profile_column_value(tally->grouping.columns[i], sample);
	row = pool_intern(&tally->keys, key, tally->grouping.count * sizeof(*key), &added);
	for (size_t i = 0; added && i < events; i++)
		vector_push(&tally->counts, (struct profile_count){});
	profile_count_add(&tally->counts.items[row * events + sample->event], sample);
}

static int compare_rows(const void *first, const void *second, void *context)
{
	const struct profile_row *a = first, *b = second;
	const struct profile_tally *tally = context;
	int order = 0;

	for (size_t i = 0; !order && i < tally->profile->run->event_count; i++)
		order = ORDER(b->counts[i].weight, a->counts[i].weight);
	return order ?: profile_values_order(a->values, b->values, tally->grouping.count);
}

void profile_tally_rank(struct profile_tally *tally)
{
	size_t events = tally->profile->run->event_count;

	vector_reserve(&tally->rows, pool_count(&tally->keys));
	for (size_t i = 0; i < pool_count(&tally->keys); i++)
		vector_push(&tally->rows, (struct profile_row){ (void *)pool_key(&tally->keys, i),
								&tally->counts.items[i * events] });
	vector_sort_with(&tally->rows, compare_rows, tally);
}

void profile_tally_drop(struct profile_tally *tally, enum profile_column column)
{
	struct profile_grouping *grouping = &tally->grouping;
	size_t kept = 0;

	for (size_t i = 0; i < grouping->count; i++) {
		if (grouping->columns[i] == column)
			continue;
		vector_for_each(row, &tally->rows)
			row->values[kept] = row->values[i];
		grouping->columns[kept++] = grouping->columns[i];
	}
	grouping->count = kept;
}
