/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Cuts a query's range into equal intervals and groups the samples of each, for the timeline.
 * Samples of the idle threads are left out.
 */
#ifndef QUERY_INTERVALS_H
#define QUERY_INTERVALS_H

#include "profile/query.h"
#include "query/tally.h"

#define PROFILE_MAX_INTERVALS 100000

struct profile_interval {
	struct profile_range range;
	uint64_t paused;
	struct profile_cost cost;
	struct profile_tally tally; /* ranked */
};

/* Set the first two members, and zero the rest. */
struct profile_intervals {
	struct profile_grouping grouping;
	uint64_t length; /* of each, but for the last; if 0, a round one is chosen */
	const struct profile_query *query;
	VECTOR(struct profile_interval) list;
};

/* Replays @query. The intervals cover the filter's range. */
MUST_CHECK struct error *profile_intervals_build(struct profile_intervals *intervals,
						 struct profile_query *query);
void profile_intervals_deinit(struct profile_intervals *intervals);

#endif
