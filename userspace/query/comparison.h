/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Groups the samples of two results into the same rows, to show what changed. Rows are matched by
 * name, since addresses, hashes and ids differ from one run or build to the next.
 */
#ifndef QUERY_COMPARISON_H
#define QUERY_COMPARISON_H

#include "query/change.h"
#include "query/group_by.h"

struct profile_pair {
	const struct profile_value *values; /* one for each column of the grouping */
	struct profile_cost costs[SIDE_COUNT];
	struct profile_change change;
};

/* Set the first three, and zero the rest. */
struct profile_comparison {
	struct profile_grouping grouping; /* loses the ids that names bring with them */
	struct profile_query *queries[SIDE_COUNT];
	enum profile_compare_by by;

	struct profile_basis basis;
	DICT(struct profile_pair) rows; /* the largest change first, and noise last */
	struct names names;
};

/* Replays both. */
MUST_CHECK struct error *profile_comparison_build(struct profile_comparison *comparison);
void profile_comparison_deinit(struct profile_comparison *comparison);

#endif
