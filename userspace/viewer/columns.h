/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The bulk of a page's data is tables of numbers, which would be too large as JSON. Each column is
 * a run of LEB128 numbers in one block of bytes, which is written deflated and in base64. The
 * page's JSON says where each column begins, and web/data.js decodes them.
 */
#ifndef VIEWER_COLUMNS_H
#define VIEWER_COLUMNS_H

#include "base/buffer.h"
#include "output/json.h"

#define VIEWER_MAX_COLUMNS 8

/* One member of an array of structures. */
struct viewer_column {
	const char *name;
	size_t offset;
	size_t size; /* 4 or 8; values are below 2^63 */
	bool as_steps; /* each is close to the one before, and is coded as the difference */
};

#define VIEWER_COLUMN(type, member, ...)                                                  \
	{                                                                                 \
#member, offsetof(type, member), sizeof(((type *)0)->member), __VA_ARGS__ \
	}

/* Where in the block a table's columns are. */
struct viewer_table {
	const struct viewer_column *columns;
	size_t count; /* of rows */
	size_t offsets[VIEWER_MAX_COLUMNS];
};

/* Appends @columns of the @count @rows to @block. They end with one that has no name, and must last. */
struct viewer_table viewer_columns_add(struct buffer *block, const struct viewer_column *columns,
				       const void *rows, size_t count, size_t row_size);

/* Tells the page where to find @table. */
void viewer_table_to_json(const struct viewer_table *table, const char *key, struct json *json);

void viewer_columns_write(const struct buffer *block, FILE *out);

#endif
