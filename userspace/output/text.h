/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Text for a terminal: its width in character cells, colours, and the labelled lines that head a
 * report. Output is UTF-8 whatever the user's locale.
 */
#ifndef OUTPUT_TEXT_H
#define OUTPUT_TEXT_H

#include "base/vector.h"

#define TEXT_PAGE_WIDTH 100
#define TEXT_LEAST_WIDTH 40

/* Where text is going. A zeroed one stands for a file, which has no colour and any width. */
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

/* The terminal is one for the whole process. */
void text_set_terminal(struct text_terminal chosen);
struct text_terminal text_get_terminal(void);

/* These three take text that is printable already. A cut one ends, or a path begins, with "...". */
size_t text_width(const char *text);
NEVER_NULL char *text_cut(const char *text, size_t width);
void text_write_styled(FILE *out, enum text_style style, const char *text);

/* Writes a label and its value, which is made printable and wrapped at spaces to fit the page. */
PRINTF_LIKE(3) void text_write_field(FILE *out, const char *label, const char *format, ...);

#endif
