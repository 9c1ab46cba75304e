// SPDX-License-Identifier: GPL-2.0-only
/*
 * pprof's profile.proto in gzip, as go tool pprof, Parca and Pyroscope read it. It has every
 * event, with lines and inlined functions. Labels name the container, the process and the thread.
 */
#include "base/text.h"
#include "export/export.h"
#include "export/measure.h"
#include "output/gzip.h"
#include "output/protobuf.h"

#define FLUSH_SIZE (64 << 10)

// clang-format off
/* The field numbers of profile.proto. */
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING_TABLE, TIME_NANOS = 9,
       DURATION_NANOS, PERIOD_TYPE, PERIOD, COMMENT, DEFAULT_SAMPLE_TYPE };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_LIMIT = 3, MAPPING_FILE = 5, MAPPING_BUILD_ID, MAPPING_HAS_FUNCTIONS,
       MAPPING_HAS_INLINE_FRAMES = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };
// clang-format on

/* What is known of a call that is the innermost of the inlined frames at one address. */
struct located {
	uint32_t location; /* 0 until it is known */
	uint32_t caller; /* the call at the address before */
};

/* A message's fields may come in any order, so each part is written when it is first needed. */
struct pprof {
	struct profile_sequence sequence;
	struct buffer message;
	struct pool strings;
	struct pool mappings;
	struct pool functions;
	struct pool locations;
	struct located *calls;
	struct buffer *labels; /* for each thread */
	struct export_measure clock;
};

static uint64_t string_id(struct pprof *pprof, const char *text)
{
	AUTO_FREE char *printable = text_printable(text);
	bool added;
	uint32_t number = pool_intern(&pprof->strings, printable, strlen(printable), &added);

	if (added)
		protobuf_bytes(&pprof->message, STRING_TABLE, printable, strlen(printable));
	return number;
}

/*
 * Addresses are offsets in the file. A mapping says that it has all symbols, so that no reader
 * opens its path.
 */
static uint64_t mapping_id(struct pprof *pprof, const struct profile_module *module)
{
	CLEANUP(buffer_deinit) struct buffer mapping = {};
	bool added, is_file = module->kind == RESULT_MODULE_FILE;
	uint64_t id = pool_intern(&pprof->mappings, &module->index, sizeof(module->index), &added) +
		      1;

	if (!added)
		return id;
	protobuf_number(&mapping, MAPPING_ID, id);
	protobuf_number(&mapping, MAPPING_LIMIT, is_file ? UINT64_C(1) << 47 : UINT64_MAX);
	protobuf_number(&mapping, MAPPING_FILE, string_id(pprof, module->name));
	protobuf_number(&mapping, MAPPING_BUILD_ID, string_id(pprof, module->build_id));
	for (uint64_t field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE_FRAMES; field++)
		protobuf_number(&mapping, field, true);
	protobuf_nest(&pprof->message, MAPPING, &mapping);
	return id;
}

/* The system name is left out, since with one pprof would strip the arguments from a C++ name. */
static uint64_t function_id(struct pprof *pprof, const struct profile_place *frame)
{
	const void *key[] = { frame->function, frame->file };
	CLEANUP(buffer_deinit) struct buffer function = {};
	bool added;
	uint64_t id = pool_intern(&pprof->functions, key, sizeof(key), &added) + 1;

	if (!added)
		return id;
	protobuf_number(&function, FUNCTION_ID, id);
	protobuf_number(&function, FUNCTION_NAME, string_id(pprof, frame->function->name));
	protobuf_number(&function, FUNCTION_FILE, string_id(pprof, frame->file ?: ""));
	protobuf_nest(&pprof->message, FUNCTION, &function);
	return id;
}

/* Adds the frames at one address, from @innermost out, and returns the call before them. */
static uint32_t add_lines(struct pprof *pprof, struct buffer *location, uint32_t innermost)
{
	CLEANUP(buffer_deinit) struct buffer line = {};

	profile_sequence_for_each_call(call, &pprof->sequence, innermost) {
		const struct profile_place *frame = profile_sequence_frame(&pprof->sequence,
									   call->frame);

		protobuf_number(&line, LINE_FUNCTION, function_id(pprof, frame));
		protobuf_number(&line, LINE_NUMBER, frame->line);
		protobuf_nest(location, LOCATION_LINE, &line);
		if (!frame->inlined)
			return call->caller;
	}
	return 0;
}

static struct located locate(struct pprof *pprof, uint32_t call)
{
	const struct profile_place *frame = profile_sequence_place(&pprof->sequence, call);
	CLEANUP(buffer_deinit) struct buffer location = {};
	struct located found = { .caller = add_lines(pprof, &location, call) };
	bool added;

	if (!profile_place_is_label(frame))
		protobuf_number(&location, LOCATION_MAPPING,
				mapping_id(pprof, frame->function->module));
	protobuf_number(&location, LOCATION_ADDRESS, frame->offset);
	found.location = pool_intern(&pprof->locations, location.items, location.count, &added) + 1;
	protobuf_number(&location, LOCATION_ID, found.location);
	if (added)
		protobuf_nest(&pprof->message, LOCATION, &location);
	return found;
}

static void add_label(struct pprof *pprof, struct buffer *labels, const char *key, const char *text)
{
	CLEANUP(buffer_deinit) struct buffer label = {};

	if (!*text)
		return;
	protobuf_number(&label, LABEL_KEY, string_id(pprof, key));
	protobuf_number(&label, LABEL_TEXT, string_id(pprof, text));
	protobuf_nest(labels, SAMPLE_LABEL, &label);
}

/* Ids are written as texts, since readers take a numeric label for a quantity or drop it. */
static void label_thread(struct pprof *pprof, const struct profile_thread *thread,
			 struct buffer *labels)
{
	const struct result_cgroup *facts = &thread->container->facts;
	AUTO_FREE char *pid = xasprintf("%u", thread->pid);
	AUTO_FREE char *tid = xasprintf("%u", thread->tid);

	add_label(pprof, labels, "container", thread->container->label);
	add_label(pprof, labels, "container_id", facts->container_id);
	add_label(pprof, labels, "image", facts->image);
	add_label(pprof, labels, "pod", facts->pod);
	add_label(pprof, labels, "process", thread->process_name);
	add_label(pprof, labels, "pid", pid);
	add_label(pprof, labels, "thread", thread->thread_name);
	add_label(pprof, labels, "tid", tid);
}

static bool has_clock(const struct pprof *pprof)
{
	return pprof->sequence.query->metrics.clock.source != CLOCK_SOURCE_NONE;
}

/* The timer needs no sample type of its own, since its values are the type "cpu". */
static bool has_own_type(const struct pprof *pprof, size_t event)
{
	const struct profile_clock *clock = &pprof->sequence.query->metrics.clock;

	return profile_is_counted(pprof->sequence.query->profile, event) &&
	       !(clock->source == CLOCK_SOURCE_TIMER && clock->event == event);
}

static void add_values(struct pprof *pprof, const struct profile_step *step, struct buffer *values)
{
	const struct profile_sequence *sequence = &pprof->sequence;
	uint64_t ticks = profile_measures_time(&sequence->query->metrics, step->event) ?
				 step->weight :
				 0;

	if (sequence->waits) {
		buffer_varint(values, step->samples);
		buffer_varint(values, step->weight);
		return;
	}
	buffer_varint(values, step->event == sequence->query->metrics.lead ? step->samples : 0);
	if (has_clock(pprof))
		buffer_varint(values, export_measure_take(&pprof->clock, ticks));
	for (size_t event = 0; event < sequence->query->profile->run->event_count; event++)
		if (has_own_type(pprof, event))
			buffer_varint(values, step->event == event ? step->events : 0);
}

static void add_sample(struct pprof *pprof, const struct profile_step *step)
{
	CLEANUP(buffer_deinit) struct buffer sample = {}, numbers = {};
	struct buffer *labels = &pprof->labels[step->thread];

	for (uint32_t call = step->call; call; call = pprof->calls[call].caller) {
		if (!pprof->calls[call].location)
			pprof->calls[call] = locate(pprof, call);
		buffer_varint(&numbers, pprof->calls[call].location);
	}
	protobuf_nest(&sample, SAMPLE_LOCATIONS, &numbers);
	add_values(pprof, step, &numbers);
	protobuf_nest(&sample, SAMPLE_VALUES, &numbers);
	if (!labels->count)
		label_thread(pprof, &pprof->sequence.threads.items[step->thread], labels);
	buffer_append(&sample, labels->items, labels->count);
	protobuf_nest(&pprof->message, SAMPLE, &sample);
}

static void add_type(struct pprof *pprof, uint64_t field, const char *name, const char *unit)
{
	CLEANUP(buffer_deinit) struct buffer type = {};

	protobuf_number(&type, TYPE_NAME, string_id(pprof, name));
	protobuf_number(&type, TYPE_UNIT, string_id(pprof, unit));
	protobuf_nest(&pprof->message, field, &type);
}

static void set_default(struct pprof *pprof, const char *name, const char *unit, uint64_t period)
{
	add_type(pprof, PERIOD_TYPE, name, unit);
	protobuf_number(&pprof->message, PERIOD, period);
	protobuf_number(&pprof->message, DEFAULT_SAMPLE_TYPE, string_id(pprof, name));
}

static void add_sample_types(struct pprof *pprof)
{
	const struct profile_metrics *metrics = &pprof->sequence.query->metrics;
	const struct result_run *run = pprof->sequence.query->profile->run;
	const struct result_event *lead = metrics->lead_event;

	add_type(pprof, SAMPLE_TYPE, "samples", "count");
	if (has_clock(pprof))
		add_type(pprof, SAMPLE_TYPE, "cpu", "nanoseconds");
	for (size_t event = 0; event < run->event_count; event++)
		if (has_own_type(pprof, event))
			add_type(pprof, SAMPLE_TYPE, run->events[event].name, "count");
	if (metrics->lead_is_time)
		set_default(pprof, "cpu", "nanoseconds",
			    export_measure_peek(pprof->clock, lead->period));
	else if (run->event_count)
		set_default(pprof, lead->name, "count", lead->period);
}

static void add_wait_types(struct pprof *pprof)
{
	add_type(pprof, SAMPLE_TYPE, "waits", "count");
	add_type(pprof, SAMPLE_TYPE, "delay", "nanoseconds");
	set_default(pprof, "delay", "nanoseconds", 1);
}

static void add_heading(struct pprof *pprof)
{
	const struct profile_query *query = pprof->sequence.query;
	CLEANUP(strings_deinit) struct strings remarks = {};

	string_id(pprof, "");
	(pprof->sequence.waits ? add_wait_types : add_sample_types)(pprof);
	if (query->profile->extent.start_date)
		protobuf_number(&pprof->message, TIME_NANOS,
				query->profile->extent.start_date + query->range.begin);
	protobuf_number(&pprof->message, DURATION_NANOS, query->range.end - query->range.begin);
	export_list_remarks(query, &remarks);
	vector_for_each(remark, &remarks)
		protobuf_number(&pprof->message, COMMENT, string_id(pprof, *remark));
}

/* Readers take the first mapping for the program. */
static void add_main_mapping(struct pprof *pprof)
{
	const struct profile_module_totals *best = NULL;

	vector_for_each(totals, &pprof->sequence.query->modules)
		if (totals->module->kind == RESULT_MODULE_FILE && totals->in_tree &&
		    !strstr(totals->module->name, ".so") &&
		    (!best || totals->samples > best->samples))
			best = totals;
	if (best)
		mapping_id(pprof, best->module);
}

static void write_profile(struct pprof *pprof, FILE *out)
{
	AUTO_FCLOSE FILE *packed = gzip_open(out);

	pprof->calls = xcalloc(call_tree_count(&pprof->sequence.calls), sizeof(*pprof->calls));
	pprof->labels = xcalloc(pprof->sequence.threads.count, sizeof(*pprof->labels));
	pprof->clock.frequency = pprof->sequence.query->metrics.clock.frequency;
	add_heading(pprof);
	add_main_mapping(pprof);
	vector_for_each(step, &pprof->sequence.steps) {
		add_sample(pprof, step);
		if (pprof->message.count < FLUSH_SIZE)
			continue;
		fwrite(pprof->message.items, 1, pprof->message.count, packed);
		pprof->message.count = 0;
	}
	fwrite(pprof->message.items, 1, pprof->message.count, packed);
}

static void pprof_deinit(struct pprof *pprof)
{
	for (size_t i = 0; pprof->labels && i < pprof->sequence.threads.count; i++)
		buffer_deinit(&pprof->labels[i]);
	free(pprof->labels);
	free(pprof->calls);
	pool_deinit(&pprof->strings);
	pool_deinit(&pprof->mappings);
	pool_deinit(&pprof->functions);
	pool_deinit(&pprof->locations);
	buffer_deinit(&pprof->message);
	profile_sequence_deinit(&pprof->sequence);
}

static struct error *write_export(struct profile_query *query, const struct export_request *request,
				  FILE *out)
{
	CLEANUP(pprof_deinit)
	struct pprof pprof = { { .all_events = true, .merged = true, .waits = request->waits } };
	struct error *error = profile_sequence_build(&pprof.sequence, query);

	if (!error)
		write_profile(&pprof, out);
	return error;
}

const struct export_format export_pprof = { "pprof", write_export,
					    EXPORT_TAKES_WAITS | EXPORT_IS_BINARY };
