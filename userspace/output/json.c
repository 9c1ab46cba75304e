// SPDX-License-Identifier: GPL-2.0-only
#include "output/json.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "output/number.h"

#define INDENT 2
#define FIGURE_DECIMALS 6
#define FIGURE_SCALE 1e6

static bool can_keep(const struct json *json, const char *text)
{
	uint32_t character;

	for (size_t length; *text; text += length) {
		length = *text >= ' ' && *text <= '~';
		if (!length && (json->printable || !(length = text_decode(text, &character))))
			return false;
	}
	return true;
}

/* Returns how many bytes of @text the character took. */
static size_t write_escape(const char *text, FILE *out)
{
	static const char specials[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
	const char *special = strchr(specials, *text);
	uint32_t code;
	size_t length = text_decode(text, &code);

	if (special)
		fprintf(out, "\\%c", letters[special - specials]);
	else if (code == '<')
		fputs("\\u003c", out);
	else if (code <= 0xffff)
		fprintf(out, "\\u%04X", code);
	else
		fprintf(out, "\\u%04X\\u%04X", 0xd800 | (code - 0x10000) >> 10,
			0xdc00 | (code & 0x3ff));
	return length;
}

static void write_string(const struct json *json, const char *text)
{
	AUTO_FREE char *printable = can_keep(json, text) ? NULL : text_printable(text);
	FILE *out = json->out;

	putc_unlocked('"', out);
	for (const char *at = printable ?: text; *at;) {
		if ((int8_t)*at < ' ' || *at == '"' || *at == '\\' || (*at == '<' && json->in_html))
			at += write_escape(at, out);
		else
			putc_unlocked(*at++, out);
	}
	putc_unlocked('"', out);
}

static bool is_indented(const struct json *json)
{
	return json->depth <= json->indented_levels;
}

static void start_line(struct json *json, unsigned int level)
{
	putc_unlocked('\n', json->out);
	for (unsigned int i = 0; is_indented(json) && i < level * INDENT; i++)
		putc_unlocked(' ', json->out);
	json->wants_line = false;
}

static void write_key(const struct json *json, const char *key)
{
	write_string(json, key);
	putc_unlocked(':', json->out);
	if (json->indented_levels)
		putc_unlocked(' ', json->out);
}

/* Writes all that comes between the last value and the next. */
static inline void start_value(struct json *json, const char *key)
{
	struct json_level *level = &json->levels[json->depth - 1];
	bool is_first = !level->count++;

	level->key = key;
	if (json->csv)
		return;
	if (!is_first)
		putc_unlocked(',', json->out);
	if (json->wants_line || is_indented(json))
		start_line(json, json->depth);
	else if (json->indented_levels && !is_first)
		putc_unlocked(' ', json->out);
	if (key)
		write_key(json, key);
}

static void begin(struct json *json, const char *key, char opener, char closer)
{
	if (json->depth == JSON_MAX_DEPTH)
		abort();
	if (json->depth)
		start_value(json, key);
	if (!json->csv)
		putc_unlocked(opener, json->out);
	json->levels[json->depth++] = (struct json_level){ closer };
}

void json_begin_object(struct json *json, const char *key)
{
	begin(json, key, '{', '}');
}

void json_begin_array(struct json *json, const char *key)
{
	begin(json, key, '[', ']');
}

void json_end(struct json *json)
{
	const struct json_level *level = &json->levels[json->depth - 1];

	if (!json->csv) {
		if (json->wants_line || (level->count && is_indented(json)))
			start_line(json, json->depth - 1);
		putc_unlocked(level->closer, json->out);
		if (json->depth == 1 && !json->in_html)
			putc_unlocked('\n', json->out);
	}
	json->depth--;
}

void json_end_to(struct json *json, unsigned int depth)
{
	while (json->depth > depth)
		json_end(json);
}

void json_new_line(struct json *json)
{
	json->wants_line = true;
}

/* The path of a value is made of the keys and the indexes that lead to it. */
static void write_csv_row(struct json *json, const char *key,
			  void (*write_cell)(struct csv *csv, const char *cell), const char *cell)
{
	AUTO_FREE struct buffer path = {};

	start_value(json, key);
	for (const struct json_level *at = json->levels; at < json->levels + json->depth; at++)
		text_append(&path, "%s%s", path.count ? "." : "",
			    at->key ?: number_whole(at->count - 1).text);
	csv_write_text(json->csv, buffer_text(&path));
	write_cell(json->csv, cell);
	csv_end_row(json->csv);
}

void json_literal(struct json *json, const char *key, const char *literal)
{
	if (json->csv) {
		write_csv_row(json, key, csv_write_number, strcmp(literal, "null") ? literal : "");
		return;
	}
	start_value(json, key);
	while (*literal)
		putc_unlocked(*literal++, json->out);
}

void json_text(struct json *json, const char *key, const char *text)
{
	if (!text) {
		json_literal(json, key, "null");
	} else if (json->csv) {
		write_csv_row(json, key, csv_write_text, text);
	} else {
		start_value(json, key);
		write_string(json, text);
	}
}

void json_print(struct json *json, const char *key, const char *format, ...)
{
	AUTO_FREE char *text = TEXT_FORMATTED(format);

	json_text(json, key, text);
}

void json_texts(struct json *json, const char *key, const struct strings *texts)
{
	json_begin_array(json, key);
	vector_for_each(text, texts)
		json_text(json, NULL, *text);
	json_end(json);
}

void json_flag(struct json *json, const char *key, bool flag)
{
	json_literal(json, key, flag ? "true" : "false");
}

void json_decimal(struct json *json, const char *key, uint64_t value, unsigned int decimals)
{
	struct number space;

	json_literal(json, key, number_decimal(&space, value, decimals));
}

void json_count(struct json *json, const char *key, uint64_t count)
{
	if (count == JSON_NO_COUNT)
		json_literal(json, key, "null");
	else
		json_decimal(json, key, MIN(count, INT64_MAX), 0);
}

void json_number(struct json *json, const char *key, double value)
{
	if (isnan(value))
		json_literal(json, key, "null");
	else if (!isinf(value))
		json_literal(json, key,
			     (json->csv ? number_fixed(value, FIGURE_DECIMALS) : number_real(value))
				     .text);
}

void json_figure(struct json *json, const char *key, double value)
{
	json_number(json, key, round(value * FIGURE_SCALE) / FIGURE_SCALE);
}
