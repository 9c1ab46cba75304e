/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds binary output or text. A zeroed buffer is empty. A cursor reads the binary back. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <string.h>

#include "base/vector.h"

#define VARINT_MAX_SIZE 10

NAMED_VECTOR(buffer, uint8_t);

/* Writes @value as unsigned LEB128, and returns the end. */
static inline uint8_t *varint_encode(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = (uint8_t)(value | 0x80);
	*out++ = (uint8_t)value;
	return out;
}

/* The way from @before to @after, as a zigzag varint. */
static inline uint8_t *step_encode(uint8_t *out, uint64_t before, uint64_t after)
{
	int64_t step = (int64_t)(after - before);

	return varint_encode(out, ((uint64_t)step << 1) ^ (uint64_t)(step >> 63));
}

static inline void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
	vector_reserve(buffer, size);
	if (size)
		memcpy(buffer->items + buffer->count, bytes, size);
	buffer->count += size;
}

static inline void buffer_varint(struct buffer *buffer, uint64_t value)
{
	vector_reserve(buffer, VARINT_MAX_SIZE);
	buffer->count = varint_encode(buffer->items + buffer->count, value) - buffer->items;
}

/* Appends @text without its NUL. */
static inline void buffer_append_text(struct buffer *buffer, const char *text)
{
	buffer_append(buffer, text, strlen(text));
}

/* Appends @text with its NUL. NULL is written as the empty string. */
static inline void buffer_string(struct buffer *buffer, const char *text)
{
	buffer_append(buffer, text ?: "", text ? strlen(text) + 1 : 1);
}

/* The bytes as a string: it puts a NUL after them, which is not counted. */
static inline char *buffer_text(struct buffer *buffer)
{
	vector_reserve(buffer, 1);
	buffer->items[buffer->count] = 0;
	return (char *)buffer->items;
}

/* Removes the first @size bytes, of at least that many. */
static inline void buffer_drop(struct buffer *buffer, size_t size)
{
	buffer->count -= size;
	if (buffer->count)
		memmove(buffer->items, buffer->items + size, buffer->count);
}

static inline void buffer_deinit(struct buffer *buffer)
{
	vector_deinit(buffer);
}

#endif
