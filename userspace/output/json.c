// SPDX-License-Identifier: GPL-2.0-only
#include "output/json.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "output/number.h"

#define DECIMALS 6
#define STYLE (JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15))

json_t *json_text(const char *text)
{
	json_t *exact = text ? json_string(text) : json_null();
	AUTO_FREE char *printable = exact ? NULL : text_printable(text);

	return exact ?: json_string(printable);
}

json_t *json_count(uint64_t count)
{
	return json_integer((json_int_t)MIN(count, INT64_MAX));
}

json_t *json_figure(double value)
{
	double scale = pow(10, DECIMALS);

	return isnan(value) ? json_null() : json_real(round(value * scale) / scale);
}

void json_put(json_t *object, const char *key, json_t *value)
{
	json_t *text = json_text(key);

	json_object_set_new(object, json_string_value(text), value);
	json_decref(text);
}

void json_finish(json_t *document, FILE *out)
{
	json_dumpf(document, out, JSON_INDENT(2) | STYLE);
	fputc('\n', out);
	json_decref(document);
}

void json_begin_rows(json_t *head, FILE *out)
{
	AUTO_FREE char *text = json_dumps(head, JSON_INDENT(2) | STYLE);

	if (!text)
		abort();
	fwrite(text, 1, strlen(text) - strlen("\n}"), out);
	fputs(",\n  \"rows\": [", out);
	json_decref(head);
}

void json_write_row(const json_t *row, bool first, FILE *out)
{
	AUTO_FREE char *text = json_dumps(row, STYLE);

	if (!text)
		abort();
	fprintf(out, "%s\n    %s", first ? "" : ",", text);
}

void json_end_rows(size_t count, FILE *out)
{
	fprintf(out, "\n  ],\n  \"row_count\": %zu\n}\n", count);
}

static void write_leaf(struct csv *csv, const char *path, const json_t *leaf)
{
	csv_write_text(csv, path);
	if (json_is_string(leaf))
		csv_write_text(csv, json_string_value(leaf));
	else if (json_is_integer(leaf))
		csv_write_number(csv, number_whole(json_integer_value(leaf)).text);
	else if (json_is_real(leaf))
		csv_write_number(csv, number_fixed(json_real_value(leaf), DECIMALS).text);
	else
		csv_write_text(csv, json_is_null(leaf) ? "" :
				    json_is_true(leaf) ? "true" :
							 "false");
	csv_end_row(csv);
}

static void flatten(struct csv *csv, const char *path, json_t *value)
{
	for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
		AUTO_FREE char *inner = xasprintf("%s%s%s", path, *path ? "." : "",
						  json_object_iter_key(at));

		flatten(csv, inner, json_object_iter_value(at));
	}
	for (size_t i = 0; i < json_array_size(value); i++) {
		AUTO_FREE char *inner = xasprintf("%s.%zu", path, i);

		flatten(csv, inner, json_array_get(value, i));
	}
	if (!json_is_object(value) && !json_is_array(value))
		write_leaf(csv, path, value);
}

void json_finish_as_csv(json_t *document, struct csv *csv)
{
	csv_write_text(csv, "Metric");
	csv_write_text(csv, "Value");
	csv_end_row(csv);
	flatten(csv, "", document);
	json_decref(document);
}
