// SPDX-License-Identifier: GPL-2.0-only
#include "query/track_tally.h"

#include <math.h>

#define SIGNIFICANT_BITS 9

void profile_track_tally_deinit(struct profile_track_tally *tally)
{
	vector_for_each(row, &tally->rows)
		map_free_values(&row->buckets);
	dict_deinit(&tally->rows);
}

static struct profile_track_row *find_row(struct profile_track_tally *tally,
					  const struct profile_track_event *event)
{
	struct profile_sample sample = { .thread = event->thread, .task = event };
	struct profile_value key[COLUMN_COUNT + 1];
	size_t size = group_by_key(&tally->grouping, &sample, key);

	key[tally->grouping.count] = (struct profile_value){ NULL, event->kind };
	return dict_get(&tally->rows, key, size + sizeof(*key),
			(struct profile_track_row){
				.kind = event->kind, .lowest = NAN, .highest = NAN, .last = NAN });
}

static void add_length(struct profile_track_row *row, uint64_t length)
{
	int dropped = MAX(64 - __builtin_clzll(length | 1) - SIGNIFICANT_BITS, 0);
	struct profile_track_bucket *bucket =
		map_obtain(&row->buckets, length >> dropped << dropped, sizeof(*bucket), SIZE_MAX);

	bucket->count++;
	bucket->time = profile_add_weights(bucket->time, length);
	row->whole_time = profile_add_weights(row->whole_time, length);
	row->longest = MAX(row->longest, length);
}

static void add_value(struct profile_track_row *row, const struct profile_track_event *event)
{
	row->lowest = fmin(row->lowest, event->value);
	row->highest = fmax(row->highest, event->value);
	if (event->begin < row->last_time)
		return;
	row->last = event->value;
	row->last_time = event->begin;
}

static void add_event(void *tally, const struct profile_track_event *event)
{
	struct profile_track_row *row = find_row(tally, event);

	row->count++;
	row->time = profile_add_weights(row->time, event->end - event->begin);
	if (profile_track_shape(event->kind) == RESULT_SHAPE_COUNTER)
		add_value(row, event);
	else if (event->cut_begin || event->cut_end)
		row->cut++;
	else if (profile_track_shape(event->kind) != RESULT_SHAPE_INSTANT)
		add_length(row, event->end - event->begin);
}

static int compare_rows(const void *first, const void *second)
{
	const struct profile_track_row *a = first, *b = second;

	return ORDER(b->time, a->time);
}

struct error *profile_track_tally_build(struct profile_track_tally *tally,
					struct profile_query *query)
{
	struct error *error = profile_track_replay(query, add_event, tally);

	group_by_sort(&tally->rows, compare_rows);
	return error;
}

double profile_track_percentile(const struct profile_track_row *row, unsigned int percent)
{
	AUTO_FREE struct map_slot *slots = xcalloc(row->buckets.count + 1, sizeof(*slots));
	uint64_t seen = 0;
	size_t count = 0;

	map_for_each(slot, &row->buckets)
		slots[count++] = *slot;
	qsort(slots, count, sizeof(*slots), order_u64);
	for (size_t i = 0; i < count; i++) {
		const struct profile_track_bucket *bucket = slots[i].value;

		seen += bucket->count;
		if (seen * 100 >= (row->count - row->cut) * percent)
			return (double)bucket->time / (double)bucket->count;
	}
	return NAN;
}
