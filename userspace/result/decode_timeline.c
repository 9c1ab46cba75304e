// SPDX-License-Identifier: GPL-2.0-only
/* Decoding samples, switches and track events: the inverse of encode_timeline.c. */
#include "result/decode.h"
#include "result/sections.h"

/* Which sample of the result the next of @sections are for, if any are left. */
static uint64_t take_sample_index(struct cursor *sections, uint64_t first)
{
	return sections->left ? first + take_u32(sections) : UINT64_MAX;
}

static void visit_with_sections(struct reading *reading, struct result_sample sample,
				struct cursor *sections)
{
	sample.sections = cursor_take(sections,
				      cursor_below(sections, RESULT_MAX_SECTIONS_SIZE + 1));
	reading->visitor->sample(reading->context, &sample);
}

void result_decode_samples(struct reading *reading, struct cursor *in)
{
	uint64_t weights[RESULT_MAX_EVENTS] = {};
	struct cursor sections = reading->sections;
	const uint64_t first = reading->samples;
	uint64_t next_with_sections = take_sample_index(&sections, first);
	struct result_sample sample = {};

	reading->sections = (struct cursor){};
	while (in->left && reading->visitor->sample) {
		uint64_t step = cursor_step(in);
		uint64_t source = cursor_below(in,
					       UINT64_C(2) * RESULT_MAX_CPUS * RESULT_MAX_EVENTS);

		sample.time += step;
		sample.cpu = source / 2 / RESULT_MAX_EVENTS;
		sample.event = source / 2 % RESULT_MAX_EVENTS;
		sample.thread = take_u32(in);
		sample.stack = take_u32(in);
		if (source & 1)
			weights[sample.event] = cursor_varint(in);
		sample.weight = weights[sample.event];
		in->failed |= sample.event >= reading->reader->run.event_count;
		if (in->failed)
			return;
		reading->last_time = MAX(reading->last_time, sample.time);
		if (likely(reading->samples++ != next_with_sections)) {
			reading->visitor->sample(reading->context, &sample);
			continue;
		}
		visit_with_sections(reading, sample, &sections);
		next_with_sections = take_sample_index(&sections, first);
	}
	in->failed |= sections.failed;
}

static void take_wait(struct cursor *in, struct result_switch *event)
{
	uint64_t cause = cursor_varint(in);

	event->cause = MIN(cause / 2, RESULT_WAIT_OTHER);
	event->object = cause & 1 ? cursor_varint(in) : 0;
}

void result_decode_switches(struct reading *reading, struct cursor *in)
{
	for (uint64_t time = 0; in->left && !in->failed && reading->visitor->switched;) {
		uint64_t step = cursor_step(in);
		uint64_t subject = cursor_below(in, (uint64_t)RESULT_SWITCH_KINDS << 32);
		struct result_switch event = {
			.time = time += step,
			.kind = subject % RESULT_SWITCH_KINDS,
			.thread = subject / RESULT_SWITCH_KINDS,
			.stack = RESULT_NO_STACK,
			.waker = RESULT_WAKER_UNKNOWN,
		};

		if (result_switch_has_cause(event.kind))
			take_wait(in, &event);
		if (result_switch_has_cause(event.kind) || event.kind == RESULT_SWITCH_STACK)
			event.stack = take_u32(in) - RESULT_SWITCH_BIAS;
		else if (event.kind == RESULT_SWITCH_WAKING)
			event.waker = take_u32(in) - RESULT_SWITCH_BIAS;
		if (event.kind == RESULT_SWITCH_ASLEEP)
			event.age = cursor_varint(in);
		if (!in->failed)
			reading->last_time = MAX(reading->last_time, time);
		VISIT(reading, in, switched, &event);
	}
}

/* The bytes are reversed, because the low ones of a round number are 0. */
static double take_real(struct cursor *in)
{
	uint64_t bits = __builtin_bswap64(cursor_varint(in));
	double real;

	memcpy(&real, &bits, sizeof(real));
	return real;
}

static struct result_argument take_argument(struct cursor *in)
{
	struct result_argument argument = { cursor_below(in, RESULT_ARGUMENT_TYPES) };

	if (argument.type == RESULT_ARGUMENT_TEXT)
		argument.text = take_text(in);
	else if (argument.type == RESULT_ARGUMENT_REAL)
		argument.real = take_real(in);
	else
		argument.count = cursor_varint(in);
	return argument;
}

/* The fields that follow an event's thread and label. */
static void take_details(struct cursor *in, struct result_track_event *event,
			 struct result_argument arguments[static RESULT_MAX_ARGUMENTS])
{
	const uint32_t flags = take_u32(in);

	event->flags = flags & ~RESULT_TRACK_HAS_ARGUMENTS;
	event->place = take_u32(in);
	if (flags & RESULT_TRACK_VALUED)
		event->value = take_real(in);
	if (likely(!(flags & RESULT_TRACK_HAS_ARGUMENTS)))
		return;
	event->arguments = arguments;
	event->argument_count = cursor_below(in, RESULT_MAX_ARGUMENTS + 1);
	for (size_t i = 0; i < event->argument_count; i++)
		arguments[i] = take_argument(in);
}

void result_decode_thread_events(struct reading *reading, struct cursor *in)
{
	struct result_argument arguments[RESULT_MAX_ARGUMENTS];

	for (uint64_t time = 0; in->left && !in->failed && reading->visitor->thread_event;) {
		uint64_t step = cursor_step(in);
		struct result_track_event event = { .begin = time += step };

		event.end = event.begin + cursor_below(in, RESULT_MAX_COUNT);
		event.thread = take_u32(in);
		event.label = take_u32(in);
		take_details(in, &event, arguments);
		in->failed |= event.end < event.begin;
		VISIT(reading, in, thread_event, &event);
	}
}

void result_decode_collection_event(struct reading *reading, struct cursor *in)
{
	struct result_argument arguments[RESULT_MAX_ARGUMENTS];
	struct result_label label = { .kind = take_u32(in) };
	struct result_track_event event = {};

	label.domain = take_text(in);
	label.name = take_text(in);
	event.begin = cursor_varint(in);
	event.end = event.begin + cursor_varint(in);
	take_details(in, &event, arguments);
	VISIT(reading, in, collection_event, &label, &event);
}
