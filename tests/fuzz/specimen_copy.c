// SPDX-License-Identifier: GPL-2.0-only
#include <xxhash.h>

#include "tests/fuzz/specimen.h"

#define HASH(...) \
	XXH3_64bits((const uint64_t[]){ __VA_ARGS__ }, sizeof((const uint64_t[]){ __VA_ARGS__ }))

/* Counts a record by its fields, and has the value of the writer to copy it to. */
#define TAKE(context, ...) take(context, HASH(__LINE__, __VA_ARGS__))

static struct result_writer *take(struct specimen_reading *reading, uint64_t hash)
{
	reading->digest += hash;
	reading->count++;
	return reading->writer;
}

static uint64_t text(const char *bytes)
{
	return XXH3_64bits(bytes, strlen(bytes));
}

static void copy_thread(void *context, uint32_t number, const struct result_thread *thread)
{
	struct result_writer *writer = TAKE(context, thread->pid, thread->tid, thread->inner_pid,
					    thread->inner_tid, thread->cgroup,
					    text(thread->process_name), text(thread->thread_name));

	(void)number;
	if (writer)
		result_add_thread(writer, thread);
}

/* The writer leaves out one that it has. */
static void copy_stack(void *context, uint32_t number, const struct result_stack *stack)
{
	struct result_writer *writer = ((struct specimen_reading *)context)->writer;
	size_t known = writer ? pool_count(&writer->stacks) : 0;

	(void)number;
	REQUIRE(stack->depth && stack->depth <= RESULT_MAX_STACK_DEPTH);
	if (!writer || result_intern_stack(writer, stack) == known)
		TAKE(context, stack->callers, stack->callers == RESULT_NO_CALLERS ? stack->end : 0,
		     XXH3_64bits(stack->frames, stack->depth * sizeof(*stack->frames)));
}

static void copy_sample(void *context, const struct result_sample *sample)
{
	struct result_writer *writer =
		TAKE(context, XXH3_64bits(sample, offsetof(struct result_sample, sections)),
		     XXH3_64bits(sample->sections.position, sample->sections.left));

	REQUIRE(sample->cpu < RESULT_MAX_CPUS && sample->event < RESULT_MAX_EVENTS);
	if (writer)
		result_add_sample(writer, sample);
}

static void copy_switch(void *context, const struct result_switch *event)
{
	struct result_writer *writer;

	if (event->kind == RESULT_SWITCH_GAP)
		return;
	writer = TAKE(context, event->time, event->kind, event->thread, event->cause, event->object,
		      event->stack, event->waker, event->age);
	if (writer)
		result_add_switch(writer, event);
}

static void copy_label(void *context, uint32_t number, const struct result_label *label)
{
	struct result_writer *writer = TAKE(context, label->kind, text(label->domain),
					    text(label->name));

	(void)number;
	if (writer)
		result_add_label(writer, label);
}

static uint64_t hash_event(const struct result_track_event *event)
{
	uint64_t hash = HASH(event->begin, event->end, event->thread, event->label, event->flags,
			     event->place, XXH3_64bits(&event->value, sizeof(event->value)));

	REQUIRE(event->argument_count <= RESULT_MAX_ARGUMENTS);
	for (size_t i = 0; i < event->argument_count; i++) {
		const struct result_argument *argument = &event->arguments[i];

		hash = HASH(hash, argument->type,
			    argument->type == RESULT_ARGUMENT_TEXT ? text(argument->text) :
								     argument->count);
	}
	return hash;
}

static void copy_thread_event(void *context, const struct result_track_event *event)
{
	struct result_writer *writer = TAKE(context, hash_event(event));

	REQUIRE(event->begin <= event->end);
	if (writer)
		result_add_thread_event(writer, event);
}

static void copy_collection_event(void *context, const struct result_label *label,
				  const struct result_track_event *event)
{
	struct result_writer *writer = TAKE(context, label->kind, text(label->domain),
					    text(label->name), hash_event(event));

	if (writer)
		result_add_collection_event(writer, label, event);
}

static void copy_open_events(void *context, uint64_t lost)
{
	struct result_writer *writer = TAKE(context, lost);

	if (writer)
		result_begin_open_events(writer, lost);
}

static void copy_cgroup(void *context, const struct result_cgroup *cgroup)
{
	struct result_writer *writer = TAKE(context, cgroup->id, text(cgroup->path),
					    text(cgroup->container_id),
					    text(cgroup->container_name), text(cgroup->image),
					    text(cgroup->pod), text(cgroup->runtime));

	if (writer)
		result_add_cgroup(writer, cgroup);
}

static void copy_module(void *context, const struct result_module *module)
{
	struct result_writer *writer = TAKE(context, module->id, module->kind, text(module->path));

	if (writer)
		result_add_module(writer, module);
}

static void copy_content(void *context, const struct result_content *content)
{
	struct result_writer *writer = TAKE(context, content->module, text(content->hash),
					    text(content->problem), text(content->debug_hash),
					    text(content->debug_note));

	if (writer)
		result_add_content(writer, content);
}

static void copy_code(void *context, const struct result_code *code)
{
	struct result_writer *writer;
	uint64_t lines = 0;

	for (size_t i = 0; i < code->line_count; i++)
		lines = HASH(lines, code->lines[i].offset, code->lines[i].line,
			     text(code->lines[i].file));
	writer = TAKE(context, code->start, code->size, code->module, code->number, code->time,
		      code->doubt, code->flags, text(code->name), lines);
	if (writer)
		result_add_code(writer, code);
}

static void copy_share(void *context, const struct result_share *share)
{
	struct result_writer *writer = TAKE(context, XXH3_64bits(share, sizeof(*share)));

	if (writer)
		result_add_share(writer, share);
}

static void copy_account(void *context, const struct result_account *account)
{
	struct result_writer *writer = TAKE(context, account->kind, account->event, account->id,
					    account->thread, account->flags, account->begin,
					    account->end, account->time, account->cycles,
					    account->forbidden_time);

	if (writer)
		result_add_account(writer, account);
}

static void copy_note(void *context, const char *note)
{
	struct result_writer *writer = TAKE(context, text(note));

	if (writer)
		result_add_note(writer, note);
}

static void copy_end(void *context, const char *reason)
{
	struct result_writer *writer = TAKE(context, text(reason));

	if (writer)
		result_add_end(writer, reason);
}

void specimen_copy(struct result_reader *reader, struct specimen_reading *reading)
{
	static const struct result_visitor visitor = {
		.thread = copy_thread,
		.stack = copy_stack,
		.sample = copy_sample,
		.switched = copy_switch,
		.label = copy_label,
		.thread_event = copy_thread_event,
		.open_events = copy_open_events,
		.cgroup = copy_cgroup,
		.module = copy_module,
		.content = copy_content,
		.code = copy_code,
		.share = copy_share,
		.account = copy_account,
		.note = copy_note,
		.collection_event = copy_collection_event,
		.end = copy_end,
	};
	const struct result_counts *counts = &reading->outcome.counts;

	REQUIRE(fuzz_ok(result_read(reader, &visitor, reading, &reading->outcome)));
	REQUIRE(counts->taken == counts->stored + counts->lost + counts->filtered);
	REQUIRE(counts->lost <= counts->taken);
}

struct specimen_reading specimen_read_back(const char *path)
{
	struct specimen_reading reading = {};
	struct result_reader reader;

	REQUIRE(fuzz_ok(result_reader_init(&reader, path)));
	specimen_copy(&reader, &reading);
	result_reader_deinit(&reader);
	REQUIRE(!reading.outcome.damaged);
	return reading;
}
