// SPDX-License-Identifier: GPL-2.0-only
/* The track events that a page's timeline shows: all kinds but counters. */
#include "profile/track.h"

#include "viewer/record.h"
#include "viewer/threads.h"

struct event {
	uint64_t time;
	uint64_t length;
	uint32_t thread;
	uint32_t name;
	uint32_t cut; /* it was longer */
	uint32_t arguments; /* the number of their text plus 1, or 0 */
	uint32_t depth;
};

/* It keeps one more than a page holds, to tell that there are too many. */
struct events {
	VECTOR(struct event) list;
	struct viewer_record *record;
};

static void add_event(void *context, const struct profile_track_event *given)
{
	struct events *events = context;
	struct viewer_record *record = events->record;
	struct event event = { MIN(given->begin, INT64_MAX),
			       MIN(given->end - given->begin, INT64_MAX),
			       .cut = given->cut_begin || given->cut_end, .depth = given->depth };

	if (profile_track_shape(given->kind) == RESULT_SHAPE_COUNTER ||
	    events->list.count > VIEWER_MAX_ENTRIES)
		return;
	event.thread = viewer_threads_add(record, given->thread);
	event.name = viewer_stacks_text(record->stacks, given->name);
	if (given->argument_count)
		event.arguments = 1 + viewer_stacks_text(record->stacks,
							 profile_track_arguments(
								 record->query->profile, given));
	vector_push(&events->list, event);
}

/* The outer before the inner. */
static int compare_events(const void *first, const void *second)
{
	const struct event *a = first, *b = second;

	return ORDER(a->time, b->time) ?: ORDER(b->length, a->length) ?: ORDER(a->depth, b->depth);
}

struct error *viewer_record_add_track(struct viewer_record *record)
{
	static const struct viewer_column columns[] = {
		VIEWER_COLUMN(struct event, time, true),
		VIEWER_COLUMN(struct event, length),
		VIEWER_COLUMN(struct event, thread),
		VIEWER_COLUMN(struct event, name),
		VIEWER_COLUMN(struct event, cut),
		VIEWER_COLUMN(struct event, arguments),
		{},
	};

	struct events events = { .record = record };
	struct error *error = profile_track_replay(record->query, add_event, &events);

	vector_sort(&events.list, compare_events);
	record->entry_count += events.list.count;
	record->tasks = viewer_columns_add(record->block, columns, events.list.items,
					   events.list.count, sizeof(struct event));
	vector_deinit(&events.list);
	return error;
}
