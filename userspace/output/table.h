/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes a table as aligned text, as CSV or as JSON objects. CSV and JSON go out cell by cell, while
 * text is held until table_finish(), when the columns' widths are known.
 *
 * Every cell is given with its column's title, so one function per table describes both the columns
 * and a row. Call it first with dummy values: the first row only supplies the titles. JSON makes its
 * keys from the titles, so that "Self Time" becomes "self_time".
 */
#ifndef OUTPUT_TABLE_H
#define OUTPUT_TABLE_H

#include "output/json.h"
#include "output/text_table.h"

/* A count that leaves its cell empty, as NULL does for a text and NAN for a double. */
#define TABLE_NONE JSON_NO_COUNT

enum table_format {
	TABLE_TEXT,
	TABLE_CSV,
	TABLE_JSON
};

/* The word for each format, then NULL. */
extern const char *const table_format_names[];

/* For text it is enough to set @out and zero the rest. */
struct table {
	FILE *out;
	enum table_format format;
	const char *placeholder; /* what text shows in an empty cell, or NULL */
	const char *key; /* of the array of rows in JSON; if NULL, each row is a document */
	bool has_one_line_rows; /* in JSON that is otherwise indented */
	struct text_table text;
	struct csv csv;
	struct json json; /* the caller writes what surrounds the rows through it */
	unsigned int json_depth; /* outside a row */
	bool has_titles;
	size_t count; /* of rows so far, without the first */
};

/* How a number is shown to people, and how many decimals CSV has. JSON always has six. */
struct table_precision {
	const char *unit;
	int text_decimals;
	int csv_decimals;
};

/* JSON is indented. */
void table_init(struct table *table, enum table_format format, char csv_delimiter, FILE *out);

/* Writes what is still held, and frees it. */
void table_finish(struct table *table);

/* Each of these adds a cell. Text marks an estimate with "~", and aligns numbers to the right. */
void table_text(struct table *table, const char *title, const char *text);
PRINTF_LIKE(3)
void table_print_right(struct table *table, const char *title, const char *format, ...);
void table_flag(struct table *table, const char *title, bool flag);
void table_id(struct table *table, const char *title, uint64_t id); /* 1234 */
void table_count(struct table *table, const char *title, uint64_t count); /* 1,234 */
void table_events(struct table *table, const char *title, uint64_t count, bool estimated);
void table_fixed(struct table *table, const char *title, double value, bool estimated,
		 struct table_precision precision);
void table_number(struct table *table, const char *title, double value);
void table_seconds(struct table *table, const char *title, double seconds, bool estimated);
void table_duration(struct table *table, const char *title, double nanoseconds);
void table_percent(struct table *table, const char *title, double percent, bool estimated);
void table_signed(struct table *table, const char *title, double value);
void table_value(struct table *table, const char *title, double value); /* of any sign and size */

void table_end_row(struct table *table);

/*
 * These affect text alone. The first two apply to the last cell. A terminal that is too narrow loses
 * the optional columns, from the highest @rank down to 1. A note is a line after the last row.
 */
void table_make_optional(struct table *table, unsigned int rank);
void table_set_style(struct table *table, enum text_style style);
PRINTF_LIKE(2) void table_note(struct table *table, const char *format, ...);

/* These affect JSON alone. A row may end with a list, and cells then go to the list's last item. */
void table_begin_list(struct table *table, const char *key);
void table_begin_item(struct table *table);

#endif
