/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Adding up track events into rows, one for each kind and combination of the grouping's values. Lengths go
 * into buckets, so that memory does not grow with the number of events.
 */
#ifndef QUERY_TRACK_TALLY_H
#define QUERY_TRACK_TALLY_H

#include "profile/track.h"
#include "query/group_by.h"

struct profile_track_bucket {
	uint64_t count;
	uint64_t time;
};

struct profile_track_row {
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
struct profile_track_tally {
	struct profile_grouping grouping;
	DICT(struct profile_track_row) rows;
};

void profile_track_tally_deinit(struct profile_track_tally *tally);

/* Replays the track events of @query, and puts the rows with the most time first. */
MUST_CHECK struct error *profile_track_tally_build(struct profile_track_tally *tally,
						   struct profile_query *query);

/* The least length that @percent of the whole events do not exceed, within 0.4%. NAN for none. */
double profile_track_percentile(const struct profile_track_row *row, unsigned int percent);

#endif
