// SPDX-License-Identifier: GPL-2.0-only
#include "query/task_tally.h"

#include <math.h>

#define SIGNIFICANT_BITS 9

void profile_task_tally_deinit(struct profile_task_tally *tally)
{
	vector_for_each(row, &tally->rows)
		map_free_values(&row->buckets);
	dict_deinit(&tally->rows);
}

static struct profile_task_row *find_row(struct profile_task_tally *tally,
					 const struct profile_task *task)
{
	struct profile_sample sample = { .thread = task->thread, .task = task };
	struct profile_value key[COLUMN_COUNT + 1];
	size_t size = group_by_key(&tally->grouping, &sample, key);

	key[tally->grouping.count] = (struct profile_value){ NULL, task->kind };
	return dict_get(&tally->rows, key, size + sizeof(*key),
			(struct profile_task_row){
				.kind = task->kind, .lowest = NAN, .highest = NAN, .last = NAN });
}

static void add_length(struct profile_task_row *row, uint64_t length)
{
	int dropped = MAX(64 - __builtin_clzll(length | 1) - SIGNIFICANT_BITS, 0);
	uint64_t key = length >> dropped << dropped;
	struct profile_task_bucket *bucket = map_get(&row->buckets, key);

	if (!bucket) {
		bucket = xcalloc(1, sizeof(*bucket));
		map_put(&row->buckets, key, bucket);
	}
	bucket->count++;
	bucket->time = profile_add_weights(bucket->time, length);
	row->whole_time = profile_add_weights(row->whole_time, length);
	row->longest = MAX(row->longest, length);
}

static void add_value(struct profile_task_row *row, const struct profile_task *task)
{
	row->lowest = fmin(row->lowest, task->value);
	row->highest = fmax(row->highest, task->value);
	if (task->begin < row->last_time)
		return;
	row->last = task->value;
	row->last_time = task->begin;
}

void profile_task_tally_add(struct profile_task_tally *tally, const struct profile_task *task)
{
	struct profile_task_row *row = find_row(tally, task);

	row->count++;
	row->time = profile_add_weights(row->time, task->end - task->begin);
	if (profile_task_shape(task->kind) == RESULT_SHAPE_COUNTER)
		add_value(row, task);
	else if (task->cut_begin || task->cut_end)
		row->cut++;
	else if (profile_task_shape(task->kind) != RESULT_SHAPE_INSTANT)
		add_length(row, task->end - task->begin);
}

static int compare_rows(const void *first, const void *second)
{
	const struct profile_task_row *a = first, *b = second;

	return ORDER(b->time, a->time);
}

void profile_task_tally_rank(struct profile_task_tally *tally)
{
	group_by_sort(&tally->rows, compare_rows);
}

double profile_task_percentile(const struct profile_task_row *row, unsigned int percent)
{
	AUTO_FREE struct map_slot *slots = xcalloc(row->buckets.count + 1, sizeof(*slots));
	uint64_t seen = 0;
	size_t count = 0;

	map_for_each(slot, &row->buckets)
		slots[count++] = *slot;
	qsort(slots, count, sizeof(*slots), order_u64);
	for (size_t i = 0; i < count; i++) {
		const struct profile_task_bucket *bucket = slots[i].value;

		seen += bucket->count;
		if (seen * 100 >= (row->count - row->cut) * percent)
			return (double)bucket->time / (double)bucket->count;
	}
	return NAN;
}
