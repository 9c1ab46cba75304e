// SPDX-License-Identifier: GPL-2.0-only
#include "viewer/columns.h"

#include <zlib.h>

/* Higher levels take several times as long, to save a twentieth. */
#define DEFLATE_LEVEL 2

static uint64_t value_at(const uint8_t *member, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, member, size);
	return value;
}

static void append(struct buffer *block, const struct viewer_column *column, const uint8_t *rows,
		   size_t count, size_t row_size)
{
	uint64_t last = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t value = value_at(rows + i * row_size + column->offset, column->size);
		uint64_t step = value >= last ? (value - last) * 2 : (last - value) * 2 - 1;

		buffer_varint(block, column->as_steps ? step : value);
		last = value;
	}
}

struct viewer_table viewer_columns_add(struct buffer *block, const struct viewer_column *columns,
				       const void *rows, size_t count, size_t row_size)
{
	struct viewer_table table = { columns, count };

	for (size_t i = 0; i < VIEWER_MAX_COLUMNS && columns[i].name; i++) {
		table.offsets[i] = block->count;
		append(block, &columns[i], rows, count, row_size);
	}
	return table;
}

void viewer_table_to_json(const struct viewer_table *table, const char *key, struct json *json)
{
	json_begin_object(json, key);
	for (size_t i = 0; i < VIEWER_MAX_COLUMNS && table->columns[i].name; i++) {
		json_begin_object(json, table->columns[i].name);
		json_count(json, "at", table->offsets[i]);
		json_count(json, "count", table->count);
		json_flag(json, "steps", table->columns[i].as_steps);
		json_end(json);
	}
	json_end(json);
}

static void write_base64(const uint8_t *bytes, size_t size, FILE *out)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t at = 0; at < size; at += 3) {
		size_t taken = MIN(size - at, 3);
		uint32_t group = 0;

		for (size_t i = 0; i < taken; i++)
			group |= (uint32_t)bytes[at + i] << (16 - 8 * i);
		for (size_t i = 0; i < 4; i++)
			putc_unlocked(i <= taken ? digits[group >> (18 - 6 * i) & 63] : '=', out);
	}
}

void viewer_columns_write(const struct buffer *block, FILE *out)
{
	uLongf size = compressBound(block->count);
	AUTO_FREE uint8_t *packed = xcalloc(size, 1);

	if (compress2(packed, &size, block->items, block->count, DEFLATE_LEVEL) != Z_OK)
		abort();
	write_base64(packed, size, out);
}
