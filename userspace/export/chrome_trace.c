// SPDX-License-Identifier: GPL-2.0-only
/*
 * Chrome's trace events in JSON, as Perfetto and Chrome's DevTools read them. Each thread has a
 * flame chart, and further tracks for its ITT tasks and its waits.
 */
#include "export/lanes.h"

#define MICROSECOND_DECIMALS 3
#define EVENT_DEPTH 2 /* the document, and its array of events */
#define MAX_SLICES (1 << 24)

struct track {
	uint32_t pid;
	uint32_t tid;
};

/* A bar of the flame chart: a call that consecutive samples have in common. */
struct slice {
	uint32_t call;
	struct profile_range time;
	struct profile_cost count;
};

struct trace {
	struct export_lanes lanes;
	struct track track; /* of coming events */
	VECTOR(struct slice) slices; /* still to be written, each before those within it */
	VECTOR(uint32_t) open; /* of those, from the outermost */
	size_t slice_count; /* in all */
	VECTOR(uint32_t) stack; /* from the innermost */
	struct json json;
};

/* Ends the event before, and leaves this one open for more members. */
static void begin_event(struct trace *trace, char phase, const char *category, const char *name,
			uint64_t time)
{
	struct json *json = &trace->json;

	json_end_to(json, EVENT_DEPTH);
	json_new_line(json);
	json_begin_object(json, NULL);
	json_text(json, "ph", (char[]){ phase, 0 });
	json_count(json, "pid", trace->track.pid);
	json_count(json, "tid", trace->track.tid);
	json_text(json, "cat", category);
	json_text(json, "name", name);
	json_decimal(json, "ts", time, MICROSECOND_DECIMALS);
}

/* An event ends with its arguments, and these begin with @text unless @key is NULL. */
static void begin_arguments(struct trace *trace, const char *key, const char *text)
{
	json_begin_object(&trace->json, "args");
	if (key)
		json_text(&trace->json, key, text);
}

static void write_metadata(struct trace *trace, const char *what, const char *name)
{
	begin_event(trace, 'M', "__metadata", what, 0);
	begin_arguments(trace, "name", name);
}

static void begin_whole_event(struct trace *trace, const char *category, const char *name,
			      struct profile_range time)
{
	begin_event(trace, 'X', category, name, time.begin);
	json_decimal(&trace->json, "dur", time.end - time.begin, MICROSECOND_DECIMALS);
}

/* Viewers add times in floating point, so nested slices end together only at whole microseconds. */
static uint64_t rounded(uint64_t time)
{
	return time - time % MICROSECOND;
}

static void flush_slices(struct trace *trace)
{
	vector_for_each(slice, &trace->slices) {
		const struct profile_function *function =
			profile_sequence_place(&trace->lanes.sequence, slice->call)->function;

		begin_whole_event(trace, "stack", function->name, slice->time);
		json_begin_object(&trace->json, "args");
		json_count(&trace->json, "samples", slice->count.samples);
		json_count(&trace->json, "weight", slice->count.weight);
		json_text(&trace->json, "module", function->module->name);
	}
	trace->slices.count = trace->open.count = 0;
}

/* Makes the open slices those of the stack that ends in @innermost. */
static void move_to(struct trace *trace, uint32_t innermost, uint64_t time)
{
	size_t shared = 0;

	trace->stack.count = 0;
	for (uint32_t call = innermost; call;
	     call = profile_sequence_call(&trace->lanes.sequence, call)->caller)
		vector_push(&trace->stack, call);
	while (shared < MIN(trace->open.count, trace->stack.count) &&
	       trace->slices.items[trace->open.items[shared]].call ==
		       trace->stack.items[trace->stack.count - 1 - shared])
		shared++;
	trace->open.count = shared;
	for (size_t i = trace->stack.count - shared; i--; trace->slice_count++) {
		vector_push(&trace->open, trace->slices.count);
		vector_push(&trace->slices, (struct slice){ trace->stack.items[i], { time } });
	}
}

/* A sample lasts at least a microsecond, even if the one before it fell in the same microsecond. */
static void write_stacks(struct trace *trace, const struct export_lane *lane)
{
	uint64_t reached = 0;

	for (size_t i = 0; i < lane->step_count && trace->slice_count <= MAX_SLICES; i++) {
		const struct profile_step *step = &lane->steps[i];
		const struct profile_cost cost = { step->samples, step->weight };
		uint64_t began = MAX(rounded(export_lane_began(&trace->lanes, lane, step)),
				     reached);

		if (began > reached)
			flush_slices(trace);
		move_to(trace, step->call, began);
		reached = MAX(rounded(step->time), began + MICROSECOND);
		vector_for_each(number, &trace->open) {
			trace->slices.items[*number].time.end = reached;
			profile_cost_add(&trace->slices.items[*number].count, &cost);
		}
	}
	if (trace->slice_count <= MAX_SLICES)
		flush_slices(trace);
}

static void put_domain(struct trace *trace, const struct export_stretch *stretch)
{
	begin_arguments(trace, "domain", stretch->detail);
	if (*stretch->arguments)
		json_text(&trace->json, "arguments", stretch->arguments);
}

/* Such events may overlap, and readers give them tracks by name. */
static void write_span(struct trace *trace, const struct export_stretch *stretch)
{
	for (const char *phase = "be"; *phase; phase++) {
		begin_event(trace, *phase, "task", stretch->name,
			    *phase == 'b' ? stretch->time.begin : stretch->time.end);
		json_print(&trace->json, "id", "0x%tx", stretch - trace->lanes.stretches.items + 1);
		put_domain(trace, stretch);
	}
}

static void write_counter(struct trace *trace, const struct export_stretch *stretch)
{
	AUTO_FREE char *name = xasprintf("%s%s%s", stretch->detail, *stretch->detail ? ": " : "",
					 stretch->name);

	begin_event(trace, 'C', "task", name, stretch->time.begin);
	json_begin_object(&trace->json, "args");
	json_number(&trace->json, "value", stretch->value);
}

static void write_stretch(struct trace *trace, const struct export_stretch *stretch)
{
	switch (stretch->kind) {
	case STRETCH_TASK:
		begin_whole_event(trace, "task", stretch->name, stretch->time);
		put_domain(trace, stretch);
		break;
	case STRETCH_SPAN:
		write_span(trace, stretch);
		break;
	case STRETCH_MARKER:
		begin_event(trace, 'i', "task", stretch->name, stretch->time.begin);
		json_text(&trace->json, "s", "t");
		put_domain(trace, stretch);
		break;
	case STRETCH_COUNTER:
		write_counter(trace, stretch);
		break;
	case STRETCH_WAIT:
		begin_whole_event(trace, "wait", stretch->name, stretch->time);
		begin_arguments(trace, "function", stretch->detail);
	}
}

/* Neither tasks nor waits nest with the stacks, so each have a track of their own. */
static void write_stretches(struct trace *trace, const struct export_lane *lane)
{
	for (size_t i = 0; i < lane->stretch_count; i++) {
		const struct export_stretch *stretch = &lane->stretches[i];
		bool is_wait = stretch->kind == STRETCH_WAIT;

		if (!i || (is_wait && stretch[-1].kind != STRETCH_WAIT)) {
			AUTO_FREE char *name = xasprintf("%s %u: %s", lane->thread->thread_name,
							 lane->thread->tid,
							 is_wait ? "waits" : "tasks");

			trace->track.tid = trace->lanes.spare_id++;
			write_metadata(trace, "thread_name", name);
		}
		write_stretch(trace, stretch);
	}
}

/* A track whose id had to be made up shows the real one in its name. */
static void write_name(struct trace *trace, const char *what, const char *name, uint32_t id,
		       uint32_t real_id)
{
	AUTO_FREE char *whole = id == real_id ? xstrdup(name) : xasprintf("%s (%u)", name, real_id);

	write_metadata(trace, what, whole);
}

static void write_lanes(struct trace *trace)
{
	CLEANUP(map_deinit) struct map named = {};

	vector_for_each(lane, &trace->lanes.list) {
		AUTO_FREE char *process = export_lane_process(lane);
		const struct profile_thread *thread = lane->thread;

		trace->track = (struct track){ lane->pid, lane->tid };
		if (!map_put(&named, lane->pid, lane))
			write_name(trace, "process_name", process, lane->pid, thread->pid);
		write_name(trace, "thread_name", thread->thread_name, lane->tid, thread->tid);
		write_stacks(trace, lane);
		write_stretches(trace, lane);
	}
}

static void write_collection(struct trace *trace, const struct profile_query *query)
{
	uint32_t id = trace->lanes.spare_id++;

	trace->track = (struct track){ id, id };
	write_metadata(trace, "process_name", "runsa");
	write_metadata(trace, "thread_name", "marks and pauses");
	vector_for_each(mark, &query->marks) {
		begin_event(trace, 'i', "mark", mark->text, mark->time);
		json_text(&trace->json, "s", "t");
		begin_arguments(trace, NULL, NULL);
	}
	vector_for_each(pause, &query->pauses) {
		begin_whole_event(trace, "pause", "paused", *pause);
		begin_arguments(trace, NULL, NULL);
	}
}

static void write_file(struct trace *trace, const struct profile_query *query)
{
	CLEANUP(strings_deinit) struct strings remarks = {};
	struct json *json = &trace->json;

	json_begin_object(json, NULL);
	json_begin_array(json, "traceEvents");
	write_lanes(trace);
	write_collection(trace, query);
	json_end_to(json, 1);
	json_new_line(json);
	json_text(json, "displayTimeUnit", "ms");
	json_begin_object(json, "otherData");
	json_text(json, "version", "runsa " RUNSA_VERSION);
	json_text(json, "weight", query->metrics.lead_event->name ?: "");
	export_list_remarks(query, &remarks);
	json_texts(json, "remarks", &remarks);
	json_end_to(json, 0);
}

static struct error *write_export(struct profile_query *query, const struct export_request *request,
				  FILE *out)
{
	struct trace trace = { { { .by_function = true }, .with_stretches = true },
			       .json = { out, .printable = true } };
	struct error *error = export_lanes_build(&trace.lanes, query);

	(void)request;
	if (!error)
		write_file(&trace, query);
	if (trace.slice_count > MAX_SLICES)
		error = error_remedy(error_new("the stacks make more than %d slices", MAX_SLICES),
				     "take a part of the result with -filter or -time-filter");
	vector_deinit(&trace.slices);
	vector_deinit(&trace.open);
	vector_deinit(&trace.stack);
	export_lanes_deinit(&trace.lanes);
	return error;
}

const struct export_format export_chrome_trace = { "chrome-trace", write_export };
