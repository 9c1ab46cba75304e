// SPDX-License-Identifier: GPL-2.0-only
#include "query/concurrency.h"

#include <math.h>

void profile_concurrency_deinit(struct profile_concurrency *concurrency)
{
	vector_for_each(group, &concurrency->groups)
		vector_deinit(&group->times);
	dict_deinit(&concurrency->groups);
	vector_deinit(&concurrency->all.times);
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
	struct profile_sample sample = { .thread = thread };

	step(&concurrency->all, starts, now);
	if (concurrency->grouping.count)
		step(group_by_row(&concurrency->groups, &concurrency->grouping, &sample,
				  (struct profile_histogram){}),
		     starts, now);
}

static void settle(struct profile_histogram *histogram, uint64_t now)
{
	catch_up(histogram, now);
	histogram->average = now ? 0 : NAN;
	for (size_t i = 1; i < histogram->times.count; i++)
		histogram->average += (double)i * (double)histogram->times.items[i] / (double)now;
}

static int compare_groups(const void *first, const void *second)
{
	const struct profile_histogram *a = first, *b = second;

	return ORDER(b->average, a->average);
}

void profile_concurrency_settle(struct profile_concurrency *concurrency, uint64_t now)
{
	settle(&concurrency->all, now);
	vector_for_each(group, &concurrency->groups)
		settle(group, now);
	group_by_sort(&concurrency->groups, compare_groups);
}
