/* SPDX-License-Identifier: GPL-2.0-only */
/* The encoder for JSON, on top of jansson. Its output is ASCII, and so safe on a terminal. */
#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include <jansson.h>

#include "output/csv.h"

/* A string. Valid UTF-8 is kept exactly; anything else is made printable. NULL gives null. */
json_t *json_text(const char *text);

json_t *json_count(uint64_t count);

/* @value to six decimals, or null if it is NAN. */
json_t *json_figure(double value);

/* Sets a member whose @key may be any bytes, and takes over @value. */
void json_put(json_t *object, const char *key, json_t *value);

/* These write @document and release it. As CSV, each leaf is a row such as "samples.lost,0". */
void json_finish(json_t *document, FILE *out);
void json_finish_as_csv(json_t *document, struct csv *csv);

/*
 * For more rows than should be held at once: writes and releases the object @head, goes on with the
 * array "rows", a row to a line, and ends with "row_count".
 */
void json_begin_rows(json_t *head, FILE *out);
void json_write_row(const json_t *row, bool first, FILE *out);
void json_end_rows(size_t count, FILE *out);

#endif
