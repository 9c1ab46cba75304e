// SPDX-License-Identifier: GPL-2.0-only
/* One thread of a Firefox profile: tables that are stored column by column. */
#include "export/firefox.h"
#include "output/number.h"

#define NONE UINT64_MAX
#define MILLIONTHS 6 /* decimals, as of nanoseconds in milliseconds */
#define RESOURCE_LIBRARY "1"

struct column {
	const char *name;
	unsigned int decimals;
	const char *none; /* what stands for NONE, if that is not null */
};

/* The cells of each row in turn. A row may end before the columns do: the rest are NONE. */
NAMED_VECTOR(cells, uint64_t);

struct thread {
	struct firefox *firefox;
	const struct profile_sequence *sequence;
	/* Tables in which equal rows are stored once. */
	struct pool frames;
	struct pool functions;
	struct pool resources;
	struct call_tree stacks;
	struct call_graft graft;
};

#define INTERN_ROW(table, ...)                              \
	({                                                  \
		const uint64_t row[] = { __VA_ARGS__ };     \
                                                            \
		pool_intern(table, row, sizeof(row), NULL); \
	})

#define APPEND_ROW(cells, ...)                                  \
	do {                                                    \
		const uint64_t row[] = { __VA_ARGS__ };         \
                                                                \
		for (size_t at = 0; at < ARRAY_SIZE(row); at++) \
			vector_push(cells, row[at]);            \
	} while (0)

static uint64_t string_of(struct thread *thread, const char *text)
{
	struct names *strings = &thread->firefox->strings;

	if (!text)
		return NONE;
	names_intern(strings, text);
	return pool_intern(&strings->pool, text, strlen(text), NULL);
}

static uint64_t resource_of(struct thread *thread, const struct profile_module *module)
{
	uint64_t library = INTERN_ROW(&thread->firefox->libraries, (uintptr_t)module);

	return INTERN_ROW(&thread->resources, library, string_of(thread, module->name));
}

static enum firefox_category category_of(const struct profile_module *module)
{
	static const enum firefox_category categories[] = {
		[RESULT_UNNAMED] = FIREFOX_OTHER,
		[RESULT_NAMED_BY_FILE] = FIREFOX_USER,
		[RESULT_NAMED_BY_KERNEL] = FIREFOX_KERNEL,
		[RESULT_NAMED_BY_RUNTIME] = FIREFOX_GENERATED,
	};

	return categories[result_naming_of(module->kind)];
}

static uint64_t inline_depth(const struct profile_sequence *sequence, uint32_t innermost)
{
	uint64_t depth = 0;

	profile_sequence_for_each_call(call, sequence, innermost) {
		if (!profile_sequence_frame(sequence, call->frame)->inlined)
			break;
		depth++;
	}
	return depth;
}

static uint32_t frame_of(void *context, uint32_t call)
{
	struct thread *thread = context;
	const struct profile_place *place = profile_sequence_place(thread->sequence, call);
	const struct profile_module *module = place->function->module;
	uint64_t function = INTERN_ROW(&thread->functions, string_of(thread, place->function->name),
				       profile_place_is_label(place) ? NONE :
								       resource_of(thread, module),
				       string_of(thread, place->file));

	return INTERN_ROW(&thread->frames, function, category_of(module), place->line ?: NONE,
			  inline_depth(thread->sequence, call));
}

/* The table of stacks has no row for the root, which this turns into NONE. */
static uint64_t stack_row(uint32_t call)
{
	return (uint64_t)call - 1;
}

/* Leaves the table open for more members. @columns ends with one that has no name. */
static void write_table(struct json *json, const char *name, const struct column *columns,
			const uint64_t *cells, size_t width, size_t height)
{
	json_new_line(json);
	json_begin_object(json, name);
	json_count(json, "length", height);
	for (size_t x = 0; columns[x].name; x++) {
		json_begin_array(json, columns[x].name);
		for (size_t y = 0; y < height; y++) {
			if (x < width && cells[y * width + x] != NONE)
				json_decimal(json, NULL, cells[y * width + x], columns[x].decimals);
			else
				json_literal(json, NULL, columns[x].none ?: "null");
		}
		json_end(json);
	}
}

/* Writes a pool's keys as rows. Being whole words, they lie one after the other without gaps. */
static void write_pool(struct json *json, const char *name, const struct column *columns,
		       const struct pool *rows)
{
	size_t height = pool_count(rows);

	write_table(json, name, columns, height ? pool_key(rows, 0) : NULL,
		    height ? pool_key_size(rows, 0) / sizeof(uint64_t) : 0, height);
	json_end(json);
}

// clang-format off
static const struct column stack_columns[] = { { "frame" }, { "prefix" }, {} };
static const struct column frame_columns[] = {
	{ "func" }, { "category" }, { "line" }, { "inlineDepth" }, { "address", .none = "-1" },
	{ "subcategory", .none = "0" }, { "nativeSymbol" }, { "innerWindowID", .none = "0" },
	{ "column" }, {} };
static const struct column function_columns[] = {
	{ "name" }, { "resource", .none = "-1" }, { "fileName" }, { "isJS", .none = "false" },
	{ "relevantForJS", .none = "false" }, { "lineNumber" }, { "columnNumber" }, {} };
static const struct column resource_columns[] = {
	{ "lib" }, { "name" }, { "host" }, { "type", .none = RESOURCE_LIBRARY }, {} };
static const struct column symbol_columns[] = {
	{ "libIndex" }, { "address" }, { "name" }, { "functionSize" }, {} };
static const struct column sample_columns[] = {
	{ "stack" }, { "time", MILLIONTHS }, { "weight", MILLIONTHS }, { "threadCPUDelta" }, {} };
static const struct column marker_columns[] = {
	{ "name" }, { "startTime", MILLIONTHS }, { "endTime", MILLIONTHS }, { "phase" },
	{ "category" }, {} };
// clang-format on

static void write_stacks(const struct call_tree *stacks, struct json *json)
{
	const struct profile_call *calls = call_tree_calls(stacks);
	AUTO_FREE struct cells cells = {};

	for (size_t i = 1; i < call_tree_count(stacks); i++)
		APPEND_ROW(&cells, calls[i].frame, stack_row(calls[i].caller));
	write_table(json, "stackTable", stack_columns, cells.items, 2, cells.count / 2);
	json_end(json);
}

/*
 * The weight in millionths of a millisecond or, if it is no time, of a sample of the usual period.
 */
static uint64_t weight_of(const struct thread *thread, const struct profile_step *step)
{
	struct export_measure *measure = &thread->firefox->lanes.measure;
	uint64_t period = thread->sequence->query->profile->run->events[step->event].period;

	if (measure->frequency)
		return export_measure_take(measure, step->weight);
	return MIN((unsigned __int128)step->weight * MILLISECOND / (period ?: 1), INT64_MAX);
}

/*
 * The Firefox Profiler draws a sample until the next, so empty ones mark where the thread was off
 * the CPU.
 */
static void write_samples(struct thread *thread, const struct export_lane *lane)
{
	const struct export_lanes *lanes = &thread->firefox->lanes;
	struct json *json = &thread->firefox->json;
	size_t width = ARRAY_SIZE(sample_columns) - 1;
	AUTO_FREE struct cells cells = {};

	for (size_t i = 0; i < lane->step_count; i++) {
		const struct profile_step *step = &lane->steps[i];
		uint64_t began = export_lane_began(lanes, lane, step);

		if (i && began > step[-1].time) {
			APPEND_ROW(&cells, NONE, MIN(step[-1].time + lanes->interval, began), 0, 0);
			if (step[-1].time + lanes->interval < began)
				APPEND_ROW(&cells, NONE, began, 0, 0);
		}
		APPEND_ROW(&cells, stack_row(call_graft_add(&thread->graft, 0, step->call)),
			   step->time, weight_of(thread, step), step->time - began);
	}
	write_table(json, "samples", sample_columns, cells.items, width, cells.count / width);
	json_text(json, "weightType", lanes->measure.frequency ? "tracing-ms" : "samples");
	json_end(json);
}

enum {
	MARKER_CATEGORY = 4,
	MARKER_DETAIL,
	MARKER_WIDTH
};

static void add_marker(struct thread *thread, struct cells *cells, const char *name,
		       const char *detail, struct profile_range time, uint64_t category)
{
	bool lasts = time.end > time.begin;

	APPEND_ROW(cells, string_of(thread, name), time.begin, lasts ? time.end : NONE, lasts,
		   category, string_of(thread, detail));
}

static void add_marks(struct thread *thread, struct cells *cells)
{
	const struct profile_query *query = thread->sequence->query;

	vector_for_each(mark, &query->marks)
		add_marker(thread, cells, "mark", mark->text, (struct profile_range){ mark->time },
			   FIREFOX_OTHER);
	vector_for_each(pause, &query->pauses)
		add_marker(thread, cells, "paused", "no samples were taken", *pause, FIREFOX_OTHER);
}

static void write_markers(struct thread *thread, const struct export_lane *lane, bool first)
{
	static const char *const types[] = {
		[FIREFOX_OTHER] = "mark", [FIREFOX_TASK] = "task", [FIREFOX_WAIT] = "wait"
	};
	struct json *json = &thread->firefox->json;
	AUTO_FREE struct cells cells = {};

	for (size_t i = 0; i < lane->stretch_count; i++) {
		const struct export_stretch *stretch = &lane->stretches[i];

		add_marker(thread, &cells, stretch->name,
			   stretch->kind == STRETCH_COUNTER ? number_real(stretch->value).text :
			   *stretch->arguments		    ? stretch->arguments :
							      stretch->detail,
			   stretch->time,
			   stretch->kind == STRETCH_WAIT ? FIREFOX_WAIT : FIREFOX_TASK);
	}
	if (first)
		add_marks(thread, &cells);
	write_table(json, "markers", marker_columns, cells.items, MARKER_WIDTH,
		    cells.count / MARKER_WIDTH);
	json_begin_array(json, "data");
	for (size_t at = 0; at < cells.count; at += MARKER_WIDTH) {
		json_begin_object(json, NULL);
		json_text(json, "type", types[cells.items[at + MARKER_CATEGORY]]);
		json_count(json, "detail", cells.items[at + MARKER_DETAIL]);
		json_end(json);
	}
	json_end(json);
	json_end(json);
}

/* Ids are texts in this format, so a made-up id can be shown as a suffix of the real one. */
static void write_id(struct json *json, const char *key, uint32_t id, uint32_t real_id)
{
	if (id == real_id)
		json_print(json, key, "%u", id);
	else
		json_print(json, key, "%u.%u", real_id, id - EXPORT_FIRST_SPARE_ID + 1);
}

static void write_identity(const struct export_lane *lane, struct json *json)
{
	AUTO_FREE char *process = export_lane_process(lane);

	json_text(json, "name", lane->thread->thread_name);
	json_text(json, "processName", process);
	write_id(json, "pid", lane->pid, lane->thread->pid);
	write_id(json, "tid", lane->tid, lane->thread->tid);
	json_flag(json, "isMainThread", lane->pid == lane->tid);
	json_literal(json, NULL,
		     "\"processType\":\"default\",\"processStartupTime\":0,"
		     "\"processShutdownTime\":null,\"registerTime\":0,\"unregisterTime\":null,"
		     "\"pausedRanges\":[],\"showMarkersInTimeline\":true");
}

void firefox_write_thread(struct firefox *firefox, const struct export_lane *lane, bool first)
{
	struct thread thread = { firefox, &firefox->lanes.sequence };
	struct json *json = &firefox->json;

	call_tree_init(&thread.stacks, UINT32_MAX);
	thread.graft = (struct call_graft){ &thread.sequence->calls, &thread.stacks, frame_of,
					    &thread };
	json_begin_object(json, NULL);
	write_identity(lane, json);
	write_samples(&thread, lane);
	write_markers(&thread, lane, first);
	write_stacks(&thread.stacks, json);
	write_pool(json, "frameTable", frame_columns, &thread.frames);
	write_pool(json, "funcTable", function_columns, &thread.functions);
	write_pool(json, "resourceTable", resource_columns, &thread.resources);
	write_pool(json, "nativeSymbols", symbol_columns, &(struct pool){});
	json_end(json);
	pool_deinit(&thread.frames);
	pool_deinit(&thread.functions);
	pool_deinit(&thread.resources);
	call_tree_deinit(&thread.stacks);
	call_graft_deinit(&thread.graft);
}
