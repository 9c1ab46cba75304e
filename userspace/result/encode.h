/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of writer.h share. A record is built in the writer's payload, and then finished. */
#ifndef RESULT_ENCODE_H
#define RESULT_ENCODE_H

#include "result/sections.h"
#include "result/writer.h"

static inline void put_numbers(struct result_writer *writer, const uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		buffer_varint(&writer->payload, numbers[i]);
}

#define PUT_NUMBERS(writer, ...)                               \
	put_numbers(writer, (const uint64_t[]){ __VA_ARGS__ }, \
		    ARRAY_SIZE(((const uint64_t[]){ __VA_ARGS__ })))

static inline void put_string(struct result_writer *writer, const char *text)
{
	buffer_string(&writer->payload, text ?: "");
}

/* writer.c: makes the payload a record of the next chunk, and flushes if that has grown large. */
void result_finish_record(struct result_writer *writer, enum result_record_type type);

/* encode.c: the record that opens every chunk. */
void result_encode_run(struct result_writer *writer, const struct result_run *run);

/* encode_timeline.c: these make records of what has been gathered for the next chunk. */
void result_close_samples(struct result_writer *writer);
void result_close_batches(struct result_writer *writer);

#endif
