/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Adding up tasks into rows, one for each kind and combination of the grouping's values. Lengths go
 * into buckets, so that memory does not grow with the number of tasks.
 */
#ifndef QUERY_TASK_TALLY_H
#define QUERY_TASK_TALLY_H

#include "profile/task.h"
#include "query/group_by.h"

struct profile_task_bucket {
	uint64_t count;
	uint64_t time;
};

struct profile_task_row {
	const struct profile_value *values; /* once ranked */
	enum result_track_kind kind;
	uint64_t count;
	uint64_t cut; /* of those */
	uint64_t time; /* with the parts of cut ones */
	/* Of those that are whole. */
	uint64_t whole_time;
	uint64_t longest;
	struct map buckets;
	/* Of a counter. */
	double lowest;
	double highest;
	double last;
	uint64_t last_time;
};

/* Set the grouping, and zero the rest. */
struct profile_task_tally {
	struct profile_grouping grouping;
	DICT(struct profile_task_row) rows;
};

void profile_task_tally_deinit(struct profile_task_tally *tally);
void profile_task_tally_add(struct profile_task_tally *tally, const struct profile_task *task);

/* After the replay: puts the rows with the most time first. */
void profile_task_tally_rank(struct profile_task_tally *tally);

/* The least length that @percent of the whole tasks do not exceed, within 0.4%. NAN for none. */
double profile_task_percentile(const struct profile_task_row *row, unsigned int percent);

#endif
