/* SPDX-License-Identifier: GPL-2.0-only */
/* What a page holds of one result: its summary, its threads, and every sample, wait and task. */
#ifndef VIEWER_RECORD_H
#define VIEWER_RECORD_H

#include "profile/column.h"
#include "viewer/columns.h"
#include "viewer/stacks.h"

/* The most samples, waits and tasks in one result. A browser's strings could not hold many more. */
#define VIEWER_MAX_ENTRIES 10000000

/* The samples of one event, or the waits. */
struct viewer_series {
	const char *title;
	uint64_t per_second; /* the weight that makes a second, or 0 if it does not measure time */
	size_t event;
	bool waits;
	struct viewer_table entries;
};

/* Set the first three members, and zero the rest. */
struct viewer_record {
	struct profile_query *query;
	struct viewer_stacks *stacks;
	struct buffer *block;
	DICT(struct profile_thread) threads;
	size_t entry_count;
	VECTOR(struct viewer_series) series;
	struct viewer_table tasks; /* without columns if there are none */
};

/* Replays the profile, and adds to the stacks and the block. */
MUST_CHECK struct error *viewer_record_build(struct viewer_record *record);
void viewer_record_deinit(struct viewer_record *record);

/* For record.c: adds the track events to the block. */
MUST_CHECK struct error *viewer_record_add_track(struct viewer_record *record);

/* Appends the description of a built record to the open array. */
void viewer_record_to_json(const struct viewer_record *record, struct json *json);

#endif
