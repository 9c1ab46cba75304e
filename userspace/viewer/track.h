/* SPDX-License-Identifier: GPL-2.0-only */
/* The track events that a page's timeline shows: all kinds but counters. */
#ifndef VIEWER_TRACK_H
#define VIEWER_TRACK_H

#include "viewer/stacks.h"

struct viewer_track_event {
	uint64_t time;
	uint64_t length;
	uint32_t thread;
	uint32_t name;
	uint32_t cut; /* it was longer */
	uint32_t arguments; /* the number of their text plus 1, or 0 */
	uint32_t depth;
};

/* Set the first three members, and zero the rest. */
struct viewer_track {
	struct viewer_stacks *stacks; /* for their names */
	struct pool *threads;
	size_t limit; /* one more than that is kept, to tell that there are too many */
	struct profile *profile;
	VECTOR(struct viewer_track_event) list;
};

MUST_CHECK struct error *viewer_track_find(struct viewer_track *events,
					   struct profile_query *query);

/* Appends them to @block, and returns where they are. */
struct viewer_table viewer_track_append(const struct viewer_track *events, struct buffer *block);
void viewer_track_deinit(struct viewer_track *events);

#endif
