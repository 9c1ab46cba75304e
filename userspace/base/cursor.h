/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one way to read untrusted binary input. A read past the end, or of a malformed value, yields
 * zero or an empty value and sets `failed` for good, so a parser checks once, after its reads.
 */
#ifndef BASE_CURSOR_H
#define BASE_CURSOR_H

#include <string.h>

#include "base/memory.h"

struct cursor {
	const uint8_t *position;
	size_t left;
	bool failed;
};

static inline struct cursor cursor_over(const void *bytes, size_t size)
{
	return (struct cursor){ .position = bytes, .left = size };
}

/* Returns the next @size bytes, or NULL. */
static inline const void *cursor_bytes(struct cursor *cursor, size_t size)
{
	const uint8_t *bytes = cursor->position;

	if (unlikely(size > cursor->left)) {
		cursor->failed = true;
		cursor->left = 0;
		return NULL;
	}
	cursor->position += size;
	cursor->left -= size;
	return bytes;
}

/* Splits off the next @size bytes as a cursor of their own. */
static inline struct cursor cursor_take(struct cursor *cursor, size_t size)
{
	const void *bytes = cursor_bytes(cursor, size);

	return bytes ? cursor_over(bytes, size) : (struct cursor){ .failed = true };
}

/* What is left after the next @offset bytes. */
static inline struct cursor cursor_from(struct cursor cursor, size_t offset)
{
	cursor_bytes(&cursor, offset);
	return cursor;
}

static inline void cursor_copy(struct cursor *cursor, void *out, size_t size)
{
	const void *bytes = cursor_bytes(cursor, size);

	if (bytes)
		memcpy(out, bytes, size);
	else
		memset(out, 0, size);
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
	const uint8_t *byte = cursor_bytes(cursor, 1);

	return byte ? *byte : 0;
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	uint32_t value;

	cursor_copy(cursor, &value, sizeof(value));
	return value;
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	uint64_t value;

	cursor_copy(cursor, &value, sizeof(value));
	return value;
}

/* A number of @size bytes, of which the low 8 count. */
static inline uint64_t cursor_fixed(struct cursor *cursor, size_t size)
{
	const uint8_t *bytes = cursor_bytes(cursor, size);
	uint64_t value = 0;

	for (size_t i = 0; bytes && i < MIN(size, sizeof(value)); i++)
		value |= (uint64_t)bytes[i] << i * 8;
	return value;
}

/* Item number @index in a @table of numbers of @size bytes each; or 0 if there is none. */
static inline uint64_t cursor_item(struct cursor table, size_t size, uint64_t index)
{
	table = cursor_from(table, index < table.left ? index * size : SIZE_MAX);
	return cursor_fixed(&table, size);
}

static inline int64_t extend_sign(uint64_t value, size_t bits)
{
	uint64_t sign = bits && bits < 64 ? UINT64_C(1) << (bits - 1) : 0;

	return (int64_t)((value ^ sign) - sign);
}

static inline int64_t cursor_signed_fixed(struct cursor *cursor, size_t size)
{
	return extend_sign(cursor_fixed(cursor, size), 8 * size);
}

/* Unsigned LEB128. */
static inline uint64_t cursor_varint(struct cursor *cursor)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64; shift += 7) {
		const uint8_t *byte = cursor_bytes(cursor, 1);

		if (!byte)
			break;
		value |= (uint64_t)(*byte & 0x7f) << shift;
		if (*byte < 0x80)
			return value;
	}
	cursor_bytes(cursor, SIZE_MAX);
	return 0;
}

/* Signed LEB128. */
static inline int64_t cursor_signed_varint(struct cursor *cursor)
{
	size_t before = cursor->left;
	uint64_t value = cursor_varint(cursor);

	return extend_sign(value, 7 * (before - cursor->left));
}

/* A varint that is malformed unless it is below @bound. */
static inline uint64_t cursor_below(struct cursor *cursor, uint64_t bound)
{
	uint64_t value = cursor_varint(cursor);

	if (likely(value < bound))
		return value;
	cursor_bytes(cursor, SIZE_MAX);
	return 0;
}

/* What step_encode() wrote. Add it to the value before. */
static inline uint64_t cursor_step(struct cursor *cursor)
{
	uint64_t step = cursor_varint(cursor);

	return (step >> 1) ^ -(step & 1);
}

/* A NUL-terminated string, which stays in the input. */
static inline const char *cursor_string(struct cursor *cursor)
{
	size_t length = cursor->left ? strnlen((const char *)cursor->position, cursor->left) : 0;

	return cursor_bytes(cursor, length + 1) ?: "";
}

/* A table of strings, without whatever follows its last NUL. */
static inline struct cursor cursor_strings(struct cursor table)
{
	while (table.left && table.position[table.left - 1])
		table.left--;
	return table;
}

/* The string at @offset in a @table from cursor_strings(), or "". Its length costs nothing. */
static inline const char *cursor_string_at(struct cursor table, uint64_t offset)
{
	return offset < table.left ? (const char *)table.position + offset : "";
}

#endif
