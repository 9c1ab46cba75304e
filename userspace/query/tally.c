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
	vector_deinit(&tally->counts);
	dict_deinit(&tally->rows);
}

void profile_tally_add(struct profile_tally *tally, const struct profile_sample *sample)
{
	size_t events = tally->profile->run->event_count;
	const struct profile_row *row = group_by_row(&tally->rows, &tally->grouping, sample,
						     (struct profile_row){ .event_count = events });

	while (tally->counts.count < tally->rows.count * events)
		vector_push(&tally->counts, (struct profile_count){});
	profile_count_add(&tally->counts.items[(row - tally->rows.items) * events + sample->event],
			  sample);
}

static int compare_rows(const void *first, const void *second)
{
	const struct profile_row *a = first, *b = second;
	int order = 0;

	for (size_t i = 0; !order && i < a->event_count; i++)
		order = ORDER(b->counts[i].weight, a->counts[i].weight);
	return order;
}

void profile_tally_rank(struct profile_tally *tally)
{
	size_t events = tally->profile->run->event_count;

	for (size_t i = 0; i < tally->rows.count; i++)
		tally->rows.items[i].counts = &tally->counts.items[i * events];
	group_by_sort(&tally->rows, compare_rows);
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
