// SPDX-License-Identifier: GPL-2.0-only
#include "query/intervals.h"

#include "base/clock.h"

#define SHORTEST_DEFAULT (10 * MILLISECOND)
#define MOST_BY_DEFAULT 40

/* A remainder below this part of an interval has too few samples, and joins the one before. */
#define LEAST_PART 4

/* The shortest of 10, 20, 50, 100 ms and so on that makes few enough. */
static uint64_t round_length(uint64_t whole)
{
	static const unsigned int steps[] = { 1, 2, 5 };

	for (uint64_t power = SHORTEST_DEFAULT;; power *= 10)
		for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
			if (whole / MOST_BY_DEFAULT <= power * steps[i])
				return power * steps[i];
}

static struct error *divide(struct profile_intervals *intervals, struct profile *profile,
			    struct profile_range range)
{
	uint64_t whole = range.end - range.begin, length = intervals->length ?: round_length(whole);
	uint64_t count = whole / length + (whole % length > length / LEAST_PART) ?: 1;

	if (count > PROFILE_MAX_INTERVALS)
		return error_remedy(error_new("the timeline would have more than %d intervals",
					      PROFILE_MAX_INTERVALS),
				    "give a longer -interval, or a -time-filter");
	intervals->length = length;
	for (uint64_t i = 0, begin = range.begin; i < count; i++, begin += length) {
		struct profile_interval interval = { { begin, i + 1 < count ? begin + length :
									      range.end } };

		interval.paused = profile_extent_paused(&profile->extent, interval.range);
		profile_tally_init(&interval.tally, profile, &intervals->grouping);
		vector_push(&intervals->list, interval);
	}
	return NULL;
}

static void add_sample(void *context, const struct profile_sample *sample)
{
	struct profile_intervals *intervals = context;
	struct profile_cost cost = profile_cost_of(&intervals->query->metrics, sample);
	uint64_t index = (sample->time - intervals->list.items->range.begin) / intervals->length;
	struct profile_interval *interval =
		&intervals->list.items[MIN(index, intervals->list.count - 1)];

	if (sample->thread->idle || profile_cost_is_zero(&cost))
		return;
	profile_cost_add(&interval->cost, &cost);
	profile_tally_add(&interval->tally, sample);
}

struct error *profile_intervals_build(struct profile_intervals *intervals,
				      struct profile_query *query)
{
	struct error *error = profile_query_begin(query);

	intervals->query = query;
	error = error ?: divide(intervals, query->profile, query->range);
	error = error ?: profile_replay(query, add_sample, intervals);
	vector_for_each(interval, &intervals->list)
		profile_tally_rank(&interval->tally);
	return error;
}

void profile_intervals_deinit(struct profile_intervals *intervals)
{
	vector_deinit_each(interval, &intervals->list, profile_tally_deinit(&interval->tally));
}
