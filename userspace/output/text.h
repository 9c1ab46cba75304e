/* SPDX-License-Identifier: GPL-2.0-only */
/* The encoder for terminals: aligned tables and labelled lines, in which any bytes stay text. */
#ifndef OUTPUT_TEXT_H
#define OUTPUT_TEXT_H

#include "base/vector.h"

#define TEXT_PAGE_WIDTH 100
#define TEXT_LEAST_WIDTH 40

/* What text is written for. A zeroed one is a file: there is no colour, and only the summary cuts. */
struct text_terminal {
	size_t width; /* that tables are made to fit, at least TEXT_LEAST_WIDTH; 0 for any */
	bool colour;
};

enum text_style {
	TEXT_PLAIN,
	TEXT_BOLD,
	TEXT_FAINT,
	TEXT_WARM,
	TEXT_HOT,
};

struct text_column {
	bool left_aligned;
	size_t width;
	unsigned int
		spare; /* in a narrow terminal, columns are left out from the highest down to 1 */
	bool hidden;
};

struct text_note {
	size_t after; /* so many cells */
	char *text;
};

/* Add the columns, then the cells row by row. A zeroed table is empty. */
struct text_table {
	VECTOR(struct text_column) columns;
	struct strings cells; /* the first row holds the titles */
	VECTOR(uint8_t) styles; /* of each cell */
	VECTOR(struct text_note) notes;
	bool clipped; /* cut the last column short rather than overrun the page */
};

/* For all text from now on. */
void text_set_terminal(struct text_terminal chosen);
struct text_terminal text_get_terminal(void);

void text_table_add_column(struct text_table *table, const char *title, bool left_aligned);
PRINTF_LIKE(2) void text_table_add_cell(struct text_table *table, const char *format, ...);

/* These are about the last column, or the last cell, so far. */
void text_table_make_spare(struct text_table *table, unsigned int spare);
void text_table_set_style(struct text_table *table, enum text_style style);
void text_table_set_heat(struct text_table *table, double percent);

/* A line of its own after the last row so far, which widens no column. */
PRINTF_LIKE(2) void text_table_add_note(struct text_table *table, const char *format, ...);

/* Writes the table after an empty line, and frees it. */
void text_table_finish(struct text_table *table, FILE *out);
void text_table_deinit(struct text_table *table);

/* Writes a label and its value, which is wrapped at spaces to fit the page. */
PRINTF_LIKE(3) void text_write_field(FILE *out, const char *label, const char *format, ...);

#endif
