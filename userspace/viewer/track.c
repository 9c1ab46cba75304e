// SPDX-License-Identifier: GPL-2.0-only
#include "viewer/track.h"

#include "profile/track.h"
#include "viewer/columns.h"
#include "viewer/threads.h"

static void add_event(void *context, const struct profile_track_event *given)
{
	struct viewer_track *events = context;
	struct viewer_track_event event = { MIN(given->begin, INT64_MAX),
					    MIN(given->end - given->begin, INT64_MAX),
					    .cut = given->cut_begin || given->cut_end,
					    .depth = given->depth };

	if (profile_track_shape(given->kind) == RESULT_SHAPE_COUNTER ||
	    events->list.count > events->limit)
		return;
	event.thread = viewer_threads_add(events->threads, given->thread);
	event.name = viewer_stacks_text(events->stacks, given->name);
	if (given->argument_count)
		event.arguments =
			1 + viewer_stacks_text(events->stacks,
					       profile_track_arguments(events->profile, given));
	vector_push(&events->list, event);
}

/* The outer before the inner. */
static int compare_events(const void *first, const void *second)
{
	const struct viewer_track_event *a = first, *b = second;

	return ORDER(a->time, b->time) ?: ORDER(b->length, a->length) ?: ORDER(a->depth, b->depth);
}

struct error *viewer_track_find(struct viewer_track *events, struct profile_query *query)
{
	struct error *error;

	events->profile = query->profile;
	error = profile_track_replay(query, add_event, events);
	vector_sort(&events->list, compare_events);
	return error;
}

struct viewer_table viewer_track_append(const struct viewer_track *events, struct buffer *block)
{
	static const struct viewer_column columns[] = {
		VIEWER_COLUMN(struct viewer_track_event, time, true),
		VIEWER_COLUMN(struct viewer_track_event, length),
		VIEWER_COLUMN(struct viewer_track_event, thread),
		VIEWER_COLUMN(struct viewer_track_event, name),
		VIEWER_COLUMN(struct viewer_track_event, cut),
		VIEWER_COLUMN(struct viewer_track_event, arguments),
		{},
	};

	return viewer_columns_add(block, columns, events->list.items, events->list.count,
				  sizeof(struct viewer_track_event));
}

void viewer_track_deinit(struct viewer_track *events)
{
	vector_deinit(&events->list);
}
