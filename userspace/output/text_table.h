/* SPDX-License-Identifier: GPL-2.0-only */
/* The text format of table.h: it holds the cells, then aligns them and fits them to the terminal. */
#ifndef OUTPUT_TEXT_TABLE_H
#define OUTPUT_TEXT_TABLE_H

#include "output/text.h"

struct text_column {
	bool left_aligned;
	size_t width;
	unsigned int optional; /* see table_make_optional(); 0 if it must stay */
	bool hidden;
};

struct text_note {
	size_t after; /* this many cells */
	char *text;
};

/* Add the columns, then the cells row by row. A zeroed table is empty. */
struct text_table {
	VECTOR(struct text_column) columns;
	struct strings cells; /* the first row holds the titles */
	VECTOR(uint8_t) styles; /* of each cell */
	VECTOR(struct text_note) notes;
	bool clipped; /* even in a file, cut the last column rather than overrun TEXT_PAGE_WIDTH */
};

/* Both make their text printable. */
void text_table_add_column(struct text_table *table, const char *title, bool left_aligned);
void text_table_add_cell(struct text_table *table, const char *text);

/* Writes the table after an empty line, and frees it. */
void text_table_finish(struct text_table *table, FILE *out);
void text_table_deinit(struct text_table *table);

#endif
