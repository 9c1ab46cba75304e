/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Groups samples into rows, with a count of each event in each row. The flat reports, such as
 * hotspots, show these rows.
 */
#ifndef QUERY_TALLY_H
#define QUERY_TALLY_H

#include "query/group_by.h"

struct profile_row {
	struct profile_value *values; /* one for each column of the grouping */
	const struct profile_count *counts; /* one for each event */
	size_t event_count;
};

struct profile_tally {
	const struct profile *profile;
	struct profile_grouping grouping;
	VECTOR(struct profile_count) counts;
	DICT(struct profile_row) rows; /* valid once ranked */
};

/* Before the replay, since it asks @profile for the sources that its columns need. */
void profile_tally_init(struct profile_tally *tally, struct profile *profile,
			const struct profile_grouping *grouping);
void profile_tally_deinit(struct profile_tally *tally);

void profile_tally_add(struct profile_tally *tally, const struct profile_sample *sample);

/* After the replay: lists the rows, heaviest first. Ties go by later events, then by value. */
void profile_tally_rank(struct profile_tally *tally);

/* After ranking: takes @column out of the rows. The others must be enough to tell them apart. */
void profile_tally_drop(struct profile_tally *tally, enum profile_column column);

#endif
