// SPDX-License-Identifier: GPL-2.0-only
#include "query/wait_tally.h"

void profile_wait_tally_deinit(struct profile_wait_tally *tally)
{
	dict_deinit(&tally->rows);
	dict_deinit(&tally->part_times);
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

	if (!value.text)
		return;
	sum = dict_get(&tally->part_times, key, sizeof(key), 0);
	*sum = profile_add_weights(*sum, time);
	if (*sum > best->time)
		*best = (struct profile_main_value){ value, *sum };
}

void profile_wait_tally_add(void *context, const struct profile_sample *sample)
{
	struct profile_wait_tally *tally = context;
	const struct profile_wait *wait = sample->wait;
	struct profile_wait_row *row;
	uint64_t number;

	add_time(&tally->total, sample->weight);
	add_time(&tally->causes[wait->cause], sample->weight);
	if (!tally->grouping.count)
		return;
	row = group_by_row(&tally->rows, &tally->grouping, sample,
			   (struct profile_wait_row){ .cause = wait->cause });
	number = row - tally->rows.items;
	add_time(&row->sum, sample->weight);
	add_part(tally, 2 * number, (struct profile_value){ wait->waker.name, wait->waker.tid },
		 sample->weight, &row->waker);
	add_part(tally, 2 * number + 1, (struct profile_value){ wait->stack }, sample->weight,
		 &row->stack);
}

static int compare_rows(const void *first, const void *second)
{
	const struct profile_wait_row *a = first, *b = second;

	return ORDER(b->sum.time, a->sum.time);
}

void profile_wait_tally_rank(struct profile_wait_tally *tally)
{
	group_by_sort(&tally->rows, compare_rows);
}
