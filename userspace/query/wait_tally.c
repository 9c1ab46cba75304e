// SPDX-License-Identifier: GPL-2.0-only
#include "query/wait_tally.h"

void profile_wait_tally_deinit(struct profile_wait_tally *tally)
{
	pool_deinit(&tally->keys);
	pool_deinit(&tally->parts);
	vector_deinit(&tally->rows);
	vector_deinit(&tally->part_times);
}

static void add_time(struct profile_wait_sum *sum, uint64_t time)
{
	sum->time = profile_add_weights(sum->time, time);
	sum->longest = MAX(sum->longest, time);
	sum->count++;
}

static void add_part(struct profile_wait_tally *tally, uint64_t list, struct profile_value value,
		     uint64_t time, struct profile_main_value *best)
{
	const uint64_t key[] = { list, (uintptr_t)value.text, value.number };
	uint64_t *sum;
	uint32_t part;
	bool added;

	if (!value.text)
		return;
	part = pool_intern(&tally->parts, key, sizeof(key), &added);
	if (added)
		vector_push(&tally->part_times, 0);
	sum = &tally->part_times.items[part];
	*sum = profile_add_weights(*sum, time);
	if (*sum > best->time)
		*best = (struct profile_main_value){ value, *sum };
}

void profile_wait_tally_add(struct profile_wait_tally *tally, const struct profile_sample *sample)
{
	const struct profile_wait *wait = sample->wait;
	struct profile_value key[COLUMN_COUNT];
	struct profile_wait_row *row;
	uint64_t number;
	bool added;

	add_time(&tally->total, sample->weight);
	add_time(&tally->causes[wait->cause], sample->weight);
	if (!tally->grouping.count)
		return;
	for (size_t i = 0; i < tally->grouping.count; i++)
		key[i] = profile_column_value(tally->grouping.columns[i], sample);
	number = pool_intern(&tally->keys, key, tally->grouping.count * sizeof(*key), &added);
	if (added)
		vector_push(&tally->rows, (struct profile_wait_row){ .cause = wait->cause });
	row = &tally->rows.items[number];
	add_time(&row->sum, sample->weight);
	add_part(tally, 2 * number, (struct profile_value){ wait->waker.name, wait->waker.tid },
		 sample->weight, &row->waker);
	add_part(tally, 2 * number + 1, (struct profile_value){ wait->stack }, sample->weight,
		 &row->stack);
}

static int compare_rows(const void *first, const void *second, void *context)
{
	const struct profile_wait_row *a = first, *b = second;
	const struct profile_grouping *grouping = context;

	return ORDER(b->sum.time, a->sum.time) ?:
		       profile_values_order(a->values, b->values, grouping->count);
}

void profile_wait_tally_rank(struct profile_wait_tally *tally)
{
	for (size_t i = 0; i < tally->rows.count; i++)
		tally->rows.items[i].values = pool_key(&tally->keys, i);
	vector_sort_with(&tally->rows, compare_rows, &tally->grouping);
}
