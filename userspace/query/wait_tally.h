/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Groups waits into rows, and also adds them up by cause. Each row knows the waker and the stack
 * that account for most of its time.
 */
#ifndef QUERY_WAIT_TALLY_H
#define QUERY_WAIT_TALLY_H

#include "query/group_by.h"

struct profile_wait_sum {
	uint64_t time;
	uint64_t count;
	uint64_t longest;
};

/* The value of a column that has the most time in a row. */
struct profile_main_value {
	struct profile_value value; /* without a text if no wait of the row has one */
	uint64_t time;
};

struct profile_wait_row {
	const struct profile_value *values; /* once ranked */
	struct profile_wait_sum sum;
	unsigned int cause; /* of its first wait */
	struct profile_main_value waker; /* the number is its tid */
	struct profile_main_value stack;
};

/* Set the grouping, and zero the rest. Without any columns, there are no rows. */
struct profile_wait_tally {
	struct profile_grouping grouping;
	struct profile_wait_sum total;
	struct profile_wait_sum causes[PROFILE_CAUSE_COUNT];
	DICT(struct profile_wait_row) rows;
	DICT(uint64_t) part_times; /* by row, and waker or stack */
};

void profile_wait_tally_deinit(struct profile_wait_tally *tally);

/* A profile_visitor, whose context is the tally. */
void profile_wait_tally_add(void *context, const struct profile_sample *sample);

/* After the replay: puts the rows with the most time first. */
void profile_wait_tally_rank(struct profile_wait_tally *tally);

#endif
