// SPDX-License-Identifier: GPL-2.0-only
#include "query/concurrency.h"

#include <math.h>

void profile_concurrency_deinit(struct profile_concurrency *concurrency)
{
	vector_for_each(group, &concurrency->groups)
		vector_deinit(&group->times);
	vector_deinit(&concurrency->groups);
	vector_deinit(&concurrency->all.times);
	pool_deinit(&concurrency->keys);
}

static void catch_up(struct profile_histogram *histogram, uint64_t now)
{
	if (now == histogram->since)
		return;
	while (histogram->times.count <= histogram->running)
		vector_push(&histogram->times, 0);
	histogram->times.items[histogram->running] += now - histogram->since;
	histogram->since = now;
}

static void step(struct profile_histogram *histogram, bool starts, uint64_t now)
{
	catch_up(histogram, now);
	histogram->running += starts ? 1 : -1;
}

void profile_concurrency_add(struct profile_concurrency *concurrency,
			     const struct profile_thread *thread, bool starts, uint64_t now)
{
	const struct profile_grouping *grouping = &concurrency->grouping;
	struct profile_value key[COLUMN_COUNT];
	uint32_t group;
	bool added;

	step(&concurrency->all, starts, now);
	if (!grouping->count)
		return;
	for (size_t i = 0; i < grouping->count; i++)
		key[i] = profile_column_value(grouping->columns[i],
					      &(struct profile_sample){ .thread = thread });
	group = pool_intern(&concurrency->keys, key, grouping->count * sizeof(*key), &added);
	if (added)
		vector_push(&concurrency->groups, (struct profile_histogram){});
	step(&concurrency->groups.items[group], starts, now);
}

static void settle(struct profile_histogram *histogram, uint64_t now)
{
	catch_up(histogram, now);
	histogram->average = now ? 0 : NAN;
	for (size_t i = 1; i < histogram->times.count; i++)
		histogram->average += (double)i * (double)histogram->times.items[i] / (double)now;
}

static int compare_groups(const void *first, const void *second, void *context)
{
	const struct profile_histogram *a = first, *b = second;
	const struct profile_grouping *grouping = context;

	return ORDER(b->average, a->average) ?:
		       profile_values_order(a->values, b->values, grouping->count);
}

void profile_concurrency_settle(struct profile_concurrency *concurrency, uint64_t now)
{
	settle(&concurrency->all, now);
	for (size_t i = 0; i < concurrency->groups.count; i++) {
		concurrency->groups.items[i].values = pool_key(&concurrency->keys, i);
		settle(&concurrency->groups.items[i], now);
	}
	vector_sort_with(&concurrency->groups, compare_groups, &concurrency->grouping);
}
