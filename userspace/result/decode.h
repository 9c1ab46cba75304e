/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the files that decode records share. A decoder takes a record's payload, and leaves the
 * cursor failed if that is malformed. It ignores bytes past the fields that it knows.
 */
#ifndef RESULT_DECODE_H
#define RESULT_DECODE_H

#include "result/reader.h"

/* One pass over a result. */
struct reading {
	double bytes; /* of all segments */
	double bytes_before; /* this one */
	struct result_reader *reader;
	const struct result_visitor *visitor;
	void *context;
	struct result_outcome *outcome;
	VECTOR(struct result_frame) frames;
	struct cursor sections; /* for the samples of the chunk's next record of samples */
	uint64_t samples;
	uint64_t last_time;
};

/* Passes on a record only if all of it was valid. */
#define VISIT(reading, in, callback, ...)                                              \
	do {                                                                           \
		if (!(in)->failed && (reading)->visitor->callback)                     \
			(reading)->visitor->callback((reading)->context, __VA_ARGS__); \
	} while (0)

static inline uint32_t take_u32(struct cursor *in)
{
	return cursor_below(in, UINT64_C(1) << 32);
}

static inline const char *take_text(struct cursor *in)
{
	const char *text = cursor_string(in);

	if (strlen(text) > RESULT_MAX_TEXT_LENGTH)
		cursor_bytes(in, SIZE_MAX);
	return text;
}

/* decode.c: a record of any type but the run's. One of an unknown type is passed over. */
void result_decode(struct reading *reading, uint64_t type, struct cursor *in);
bool result_decode_run(struct cursor in, struct result_run *run);

/* decode_timeline.c */
void result_decode_samples(struct reading *reading, struct cursor *in);
void result_decode_switches(struct reading *reading, struct cursor *in);
void result_decode_thread_events(struct reading *reading, struct cursor *in);
void result_decode_collection_event(struct reading *reading, struct cursor *in);

/* format1.c: the types of record that only format 1 has. */
void result_decode_format1(struct reading *reading, uint64_t type, struct cursor *in);

#endif
