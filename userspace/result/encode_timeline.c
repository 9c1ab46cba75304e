// SPDX-License-Identifier: GPL-2.0-only
/*
 * Encoding samples, switches and track events: the inverse of decode_timeline.c. There are many of
 * these, so each type is gathered in a batch, in which a time is coded as a step from the last.
 */
#include "result/encode.h"

#define SWITCH_MAX_SIZE ((size_t)6 * VARINT_MAX_SIZE)
#define EVENT_FIELDS_MAX_SIZE ((size_t)4 * VARINT_MAX_SIZE)

static void close_batch(struct result_writer *writer, struct result_batch *batch,
			enum result_record_type type)
{
	if (batch->bytes.count)
		result_section_add(&writer->records, type, batch->bytes.items, batch->bytes.count);
	batch->bytes.count = 0;
	batch->last_time = 0;
}

void result_close_samples(struct result_writer *writer)
{
	if (writer->batch_end == writer->batch)
		return;
	if (writer->sections.count)
		result_section_add(&writer->records, RESULT_RECORD_SECTIONS, writer->sections.items,
				   writer->sections.count);
	result_section_add(&writer->records, RESULT_RECORD_SAMPLES, writer->batch,
			   writer->batch_end - writer->batch);
	writer->batch_end = writer->batch;
	writer->batch_start = writer->sample_count;
	writer->sections.count = 0;
	writer->last_time = 0;
	memset(writer->last_weights, 0, sizeof(writer->last_weights));
}

void result_close_batches(struct result_writer *writer)
{
	result_close_samples(writer);
	close_batch(writer, &writer->switches, RESULT_RECORD_SWITCHES);
	close_batch(writer, &writer->thread_events, RESULT_RECORD_THREAD_EVENTS);
}

void result_add_sections(struct result_writer *writer, struct cursor sections)
{
	if (writer->sections.count >= RESULT_BATCH_SIZE)
		result_writer_flush(writer);
	result_section_add(&writer->sections, writer->sample_count - writer->batch_start,
			   sections.position, sections.left);
}

void result_add_switch(struct result_writer *writer, const struct result_switch *event)
{
	uint64_t thread = event->kind == RESULT_SWITCH_GAP ? 0 : event->thread;
	struct buffer *batch = &writer->switches.bytes;
	uint8_t *out;

	vector_reserve(batch, SWITCH_MAX_SIZE);
	out = step_encode(batch->items + batch->count, writer->switches.last_time, event->time);
	out = varint_encode(out, thread * RESULT_SWITCH_KINDS + event->kind);
	if (result_switch_has_cause(event->kind)) {
		out = varint_encode(out, event->cause * 2 + !!event->object);
		if (event->object)
			out = varint_encode(out, event->object);
	}
	if (result_switch_has_cause(event->kind) || event->kind == RESULT_SWITCH_STACK)
		out = varint_encode(out, event->stack + RESULT_SWITCH_BIAS);
	else if (event->kind == RESULT_SWITCH_WAKING)
		out = varint_encode(out, event->waker + RESULT_SWITCH_BIAS);
	if (event->kind == RESULT_SWITCH_ASLEEP)
		out = varint_encode(out, event->age);
	writer->switches.last_time = event->time;
	batch->count = out - batch->items;
	if (unlikely(batch->count >= RESULT_BATCH_SIZE))
		result_writer_flush(writer);
}

static uint64_t encode_real(double real)
{
	uint64_t bits;

	memcpy(&bits, &real, sizeof(bits));
	return __builtin_bswap64(bits);
}

static void put_arguments(struct buffer *out, const struct result_argument *arguments, size_t count)
{
	buffer_varint(out, count);
	for (const struct result_argument *next = arguments; next < arguments + count; next++) {
		buffer_varint(out, next->type);
		if (next->type == RESULT_ARGUMENT_TEXT)
			buffer_string(out, next->text);
		else if (next->type == RESULT_ARGUMENT_REAL)
			buffer_varint(out, encode_real(next->real));
		else
			buffer_varint(out, next->count);
	}
}

/* The fields that follow an event's thread and label. */
static void put_details(struct buffer *batch, const struct result_track_event *event)
{
	uint8_t *out;

	vector_reserve(batch, EVENT_FIELDS_MAX_SIZE);
	out = varint_encode(batch->items + batch->count,
			    event->flags |
				    (event->argument_count ? RESULT_TRACK_HAS_ARGUMENTS : 0));
	out = varint_encode(out, event->place);
	if (event->flags & RESULT_TRACK_VALUED)
		out = varint_encode(out, encode_real(event->value));
	batch->count = out - batch->items;
	if (unlikely(event->argument_count))
		put_arguments(batch, event->arguments, event->argument_count);
}

void result_add_thread_event(struct result_writer *writer, const struct result_track_event *event)
{
	struct buffer *batch = &writer->thread_events.bytes;
	uint8_t *out;

	vector_reserve(batch, EVENT_FIELDS_MAX_SIZE);
	out = step_encode(batch->items + batch->count, writer->thread_events.last_time,
			  event->begin);
	out = varint_encode(out, event->end - event->begin);
	out = varint_encode(varint_encode(out, event->thread), event->label);
	batch->count = out - batch->items;
	put_details(batch, event);
	writer->thread_events.last_time = event->begin;
	if (unlikely(batch->count >= RESULT_BATCH_SIZE))
		result_writer_flush(writer);
}

void result_begin_open_events(struct result_writer *writer, uint64_t lost)
{
	close_batch(writer, &writer->thread_events, RESULT_RECORD_THREAD_EVENTS);
	PUT_NUMBERS(writer, lost);
	result_finish_record(writer, RESULT_RECORD_OPEN_EVENTS);
}

void result_add_collection_event(struct result_writer *writer, const struct result_label *label,
				 const struct result_track_event *event)
{
	PUT_NUMBERS(writer, label->kind);
	put_string(writer, label->domain);
	put_string(writer, label->name);
	PUT_NUMBERS(writer, event->begin, event->end - event->begin);
	put_details(&writer->payload, event);
	result_finish_record(writer, RESULT_RECORD_COLLECTION_EVENT);
}
