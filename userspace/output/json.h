/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes JSON to a stream, one value at a time, so a document of any size takes no memory. The
 * output is ASCII and does not depend on the locale.
 *
 * Each call adds a value to the innermost open object or array. @key names the value in an object,
 * and is NULL in an array or for the document itself. Keys and texts may hold any bytes.
 */
#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include <limits.h>

#include "base/vector.h"
#include "output/csv.h"

#define JSON_MAX_DEPTH 16
#define JSON_ALL_LEVELS UINT_MAX
#define JSON_NO_COUNT UINT64_MAX

/* Set @out and any of the four options after it, and zero the rest. */
struct json {
	FILE *out;
	/* This many outer levels have a line for each value. With 0 there are no spaces either. */
	unsigned int indented_levels;
	bool printable; /* pass every text through text_printable(), even valid UTF-8 */
	bool in_html; /* escape "<", which could end a script element, and add no last newline */
	struct csv *csv; /* write no JSON, but a row for each value, such as "samples.lost,0" */

	bool wants_line;
	unsigned int depth;
	struct json_level {
		char closer;
		size_t count;
		const char *key; /* of the latest value */
	} levels[JSON_MAX_DEPTH];
};

void json_begin_object(struct json *json, const char *key);
void json_begin_array(struct json *json, const char *key);

/* Closes the innermost object or array. Closing the outermost ends the line too. */
void json_end(struct json *json);

/* Closes objects and arrays until only @depth are open. */
void json_end_to(struct json *json, unsigned int depth);

/* Puts the next value or closing bracket on a new line. */
void json_new_line(struct json *json);

/* Valid UTF-8 is kept exactly, and anything else is made printable. NULL gives null. */
void json_text(struct json *json, const char *key, const char *text);
PRINTF_LIKE(3) void json_print(struct json *json, const char *key, const char *format, ...);
void json_texts(struct json *json, const char *key, const struct strings *texts);
void json_flag(struct json *json, const char *key, bool flag);

/* JSON_NO_COUNT gives null. Others stop at INT64_MAX, which is the most that many parsers take. */
void json_count(struct json *json, const char *key, uint64_t count);

/* @value divided by 10 to the power of @decimals, exactly. */
void json_decimal(struct json *json, const char *key, uint64_t value, unsigned int decimals);

/* Both write null for NAN, and leave out an infinity. A figure is rounded to six decimals. */
void json_number(struct json *json, const char *key, double value);
void json_figure(struct json *json, const char *key, double value);

/* Copies @literal, which is constant JSON: a value or, in an object and without @key, members. */
void json_literal(struct json *json, const char *key, const char *literal);

#endif
