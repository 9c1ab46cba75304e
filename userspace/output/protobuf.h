/* SPDX-License-Identifier: GPL-2.0-only */
/* Encodes Protocol Buffers. A message is a buffer, to which each call appends a field. */
#ifndef OUTPUT_PROTOBUF_H
#define OUTPUT_PROTOBUF_H

#include "base/buffer.h"

#define PROTOBUF_LENGTH_FOLLOWS 2

/* Zero is the default, and is left out. */
static inline void protobuf_number(struct buffer *message, uint64_t field, uint64_t value)
{
	if (!value)
		return;
	buffer_varint(message, field << 3);
	buffer_varint(message, value);
}

static inline void protobuf_bytes(struct buffer *message, uint64_t field, const void *bytes,
				  size_t size)
{
	buffer_varint(message, field << 3 | PROTOBUF_LENGTH_FOLLOWS);
	buffer_varint(message, size);
	buffer_append(message, bytes, size);
}

/* Adds @inner, a message or a run of varints, and empties it for the next. */
static inline void protobuf_nest(struct buffer *message, uint64_t field, struct buffer *inner)
{
	protobuf_bytes(message, field, inner->items, inner->count);
	inner->count = 0;
}

#endif
