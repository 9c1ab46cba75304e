/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes CSV, cell by cell. Any bytes stay one cell of text, even in a spreadsheet: they are made
 * printable, quoted if need be, and given an apostrophe if they could begin a formula.
 */
#ifndef OUTPUT_CSV_H
#define OUTPUT_CSV_H

#include "base/error.h"

struct csv {
	FILE *out;
	char delimiter;
	bool in_row;
};

/* Reads "comma", "semicolon", "colon", "tab", or one character that no number contains. */
MUST_CHECK struct error *csv_parse_delimiter(const char *text, char *delimiter);

void csv_write_text(struct csv *csv, const char *text);

/* Writes @digits as they are. They must be a number, or "" for none. */
void csv_write_number(struct csv *csv, const char *digits);
void csv_end_row(struct csv *csv);

#endif
