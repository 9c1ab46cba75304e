// SPDX-License-Identifier: GPL-2.0-only
#include "profile/track.h"

#include <inttypes.h>
#include <math.h>
#include <xxhash.h>

#include "base/text.h"

/* Far above what the collector writes in a segment, or in a roll call. */
#define MAX_HELD (1 << 20)

struct open_event {
	struct profile_track_event event;
	struct profile_thread thread;
};

struct reading {
	struct profile_pass pass;
	profile_track_visitor *visit;
	void *context;
	struct map labels; /* events with only their kind and names */
	struct map open; /* as of the last roll call, by identity */
};

static void clear_labels(void *context)
{
	map_free_values(&((struct reading *)context)->labels);
}

static void define_label(void *context, uint32_t number, const struct result_label *label)
{
	struct reading *reading = context;
	struct names *names = &reading->pass.profile->names;
	struct profile_track_event model = { .kind = MIN(label->kind, RESULT_TRACK_KINDS) };

	if (reading->labels.count >= MAX_HELD)
		return;
	model.name = names_intern(names, *label->name ? label->name : "[unnamed]");
	model.domain = names_intern(names, label->domain);
	free(map_put(&reading->labels, number, xmemdup(&model, sizeof(model))));
}

static void withdraw_open(void *context, uint64_t lost)
{
	(void)lost;
	map_free_values(&((struct reading *)context)->open);
}

static uint64_t identity_of(const struct result_track_event *event,
			    const struct profile_thread *thread)
{
	const uint64_t fields[] = { thread->pid, thread->inner_tid, event->begin, event->place };

	return XXH3_64bits(fields, sizeof(fields));
}

/* Returns whether anything of @event is left. */
static bool cut_to(struct profile_track_event *event, const struct profile_extent *extent,
		   struct profile_range range)
{
	if (event->begin == event->end)
		return profile_extent_includes(extent, range, event->begin) &&
		       event->begin <= range.end;
	event->cut_begin |= event->begin < range.begin;
	event->cut_end |= event->end > range.end;
	event->begin = MAX(event->begin, range.begin);
	event->end = MIN(event->end, range.end);
	return event->begin < event->end;
}

static bool fill_event(struct profile_track_event *event, const struct result_track_event *recorded,
		       const struct profile_extent *extent)
{
	if (event->kind == RESULT_TRACK_KINDS ||
	    result_track_kinds[event->kind].scope == RESULT_SCOPE_COLLECTION)
		return false;
	if (!(recorded->flags & RESULT_TRACK_OPEN)) {
		event->arguments = recorded->arguments;
		event->argument_count = recorded->argument_count;
	}
	event->begin = profile_extent_offset(extent, recorded->begin);
	event->end = profile_extent_offset(extent, recorded->end);
	event->cut_begin = recorded->flags & RESULT_TRACK_CUT_BEGIN ||
			   recorded->begin < extent->start;
	event->cut_end = recorded->flags & RESULT_TRACK_CUT_END;
	event->depth = profile_track_shape(event->kind) == RESULT_SHAPE_NESTED ? recorded->place :
										 0;
	event->value = isfinite(recorded->value) ? recorded->value : NAN;
	return recorded->end >= extent->start &&
	       cut_to(event, extent, (struct profile_range){ 0, extent->length });
}

static void take_event(void *context, const struct result_track_event *recorded)
{
	struct reading *reading = context;
	const struct profile_track_event *model = map_get(&reading->labels, recorded->label);
	const struct profile_thread *thread = profile_pass_thread(&reading->pass, recorded->thread);
	bool is_open = recorded->flags & RESULT_TRACK_OPEN;
	struct profile_track_event event;

	if (!model || !thread || (is_open && reading->open.count >= MAX_HELD)) {
		reading->pass.profile->track.incomplete = true;
		return;
	}
	if (reading->open.count)
		free(map_remove(&reading->open, identity_of(recorded, thread)));
	event = *model;
	event.thread = thread;
	if (!fill_event(&event, recorded, &reading->pass.profile->extent))
		return;
	if (is_open)
		map_put(&reading->open, identity_of(recorded, thread),
			xmemdup(&(struct open_event){ event, *thread }, sizeof(struct open_event)));
	else
		reading->visit(reading->context, &event);
}

struct error *profile_track_read(struct profile *profile, profile_track_visitor *visit,
				 void *context)
{
	static const struct result_visitor visitor = { .segment = clear_labels,
						       .label = define_label,
						       .thread_event = take_event,
						       .open_events = withdraw_open };
	struct reading reading = { { profile }, visit, context };
	struct error *error = profile_pass_run(&reading.pass, visitor);

	profile->track.incomplete |= reading.pass.outcome.damaged;
	map_for_each(slot, &reading.open) {
		struct open_event *open = slot->value;

		open->event.thread = &open->thread;
		visit(context, &open->event);
	}
	map_free_values(&reading.open);
	return error;
}

struct replay {
	const struct profile_query *query;
	struct profile_filter filter;
	profile_track_visitor *visit;
	void *context;
};

static void replay_event(void *context, const struct profile_track_event *whole)
{
	struct replay *replay = context;
	struct profile *profile = replay->query->profile;
	struct profile_track_event event = *whole;
	struct profile_sample sample = { .thread = event.thread,
					 .stack = &(struct profile_stack){},
					 .task = &event };

	if (profile_track_shape(event.kind) != RESULT_SHAPE_HIDDEN &&
	    !profile_track_is_paused(&profile->track, event.thread->pid,
				     (struct profile_range){ event.begin, event.end }) &&
	    cut_to(&event, &profile->extent, replay->query->range) &&
	    profile_filter_passes(&replay->filter, &profile->code, &sample))
		replay->visit(replay->context, &event);
}

struct error *profile_track_replay(struct profile_query *query, profile_track_visitor *visit,
				   void *context)
{
	struct replay replay = { query, query->filter, visit, context };
	struct error *error = profile_query_begin(query);

	if (error || !query->profile->track.any)
		return error;
	replay.filter.ignored = ~COLUMNS_OF_TASKS;
	return profile_track_read(query->profile, replay_event, &replay);
}

const char *profile_track_arguments(struct profile *profile,
				    const struct profile_track_event *event)
{
	const char *const *names = result_track_kinds[event->kind].arguments;
	AUTO_FREE struct buffer text = {};

	for (size_t i = 0; i < event->argument_count; i++) {
		const struct result_argument *argument = &event->arguments[i];

		text_append(&text, "%s%s%s", i ? ", " : "", names[i] ?: "", names[i] ? ": " : "");
		if (argument->type == RESULT_ARGUMENT_TEXT)
			text_append(&text, "%s", argument->text);
		else if (argument->type == RESULT_ARGUMENT_REAL)
			text_append(&text, "%g", argument->real);
		else
			text_append(&text, "%" PRIu64, argument->count);
	}
	return text.count ? names_intern(&profile->names, buffer_text(&text)) : "";
}
