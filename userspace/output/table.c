// SPDX-License-Identifier: GPL-2.0-only
#include "output/table.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "output/number.h"

#define WARM_PERCENT 5
#define HOT_PERCENT 20

const char *const table_format_names[] = { "text", "csv", "json", NULL };

struct key {
	char text[32];
};

void table_init(struct table *table, enum table_format format, char csv_delimiter, FILE *out)
{
	*table = (struct table){ out, format, .csv = { out, csv_delimiter },
				 .json = { out, JSON_ALL_LEVELS } };
}

void table_finish(struct table *table)
{
	if (table->format == TABLE_TEXT)
		text_table_finish(&table->text, table->out);
	else if (table->format == TABLE_JSON && table->key)
		json_end(&table->json);
}

static struct key key_of(const char *title)
{
	struct key key = {};

	for (size_t i = 0; title[i] && i + 1 < sizeof(key.text); i++)
		key.text[i] = (char)(title[i] == ' ' ? '_' : tolower(title[i]));
	return key;
}

/* Returns whether the cell's value is wanted. In the first row it is not, and the title is written. */
static bool start_cell(struct table *table, const char *title, bool left_aligned)
{
	if (table->has_titles) {
		if (table->format == TABLE_JSON && table->json.depth == table->json_depth)
			json_begin_object(&table->json, NULL);
	} else if (table->format == TABLE_TEXT) {
		text_table_add_column(&table->text, title, left_aligned);
	} else if (table->format == TABLE_CSV) {
		csv_write_text(&table->csv, title);
	}
	return table->has_titles;
}

/* For text and CSV, with a number that is spelled already. */
static void put_digits(struct table *table, const char *prefix, const char *digits,
		       const char *unit)
{
	char cell[2 * sizeof(struct number)];

	stpcpy(stpcpy(stpcpy(cell, prefix), digits), unit);
	if (table->format == TABLE_TEXT)
		text_table_add_cell(&table->text, cell);
	else
		csv_write_number(&table->csv, cell);
}

static void put_text(struct table *table, const char *title, const char *text)
{
	if (table->format == TABLE_TEXT)
		text_table_add_cell(&table->text, text && *text ? text : table->placeholder ?: "");
	else if (table->format == TABLE_CSV)
		csv_write_text(&table->csv, text ?: "");
	else
		json_text(&table->json, key_of(title).text, text);
}

/* As start_cell(), but it also deals with a number that is absent. */
static bool start_number(struct table *table, const char *title, bool is_absent)
{
	if (start_cell(table, title, false) && is_absent)
		put_text(table, title, NULL);
	return table->has_titles && !is_absent;
}

void table_text(struct table *table, const char *title, const char *text)
{
	if (start_cell(table, title, true))
		put_text(table, title, text);
}

void table_print_right(struct table *table, const char *title, const char *format, ...)
{
	AUTO_FREE char *text = TEXT_FORMATTED(format);

	if (start_cell(table, title, false))
		put_text(table, title, text);
}

void table_flag(struct table *table, const char *title, bool flag)
{
	if (table->format != TABLE_JSON)
		table_text(table, title, flag ? "true" : "false");
	else if (start_cell(table, title, true))
		json_flag(&table->json, key_of(title).text, flag);
}

void table_id(struct table *table, const char *title, uint64_t id)
{
	struct number space;

	if (!start_number(table, title, id == TABLE_NONE))
		return;
	if (table->format == TABLE_JSON)
		json_count(&table->json, key_of(title).text, id);
	else
		put_digits(table, "", number_decimal(&space, id, 0), "");
}

void table_events(struct table *table, const char *title, uint64_t count, bool estimated)
{
	if (table->format != TABLE_TEXT)
		table_id(table, title, count);
	else if (start_number(table, title, count == TABLE_NONE))
		put_digits(table, estimated ? "~" : "", number_grouped(count).text, "");
}

void table_count(struct table *table, const char *title, uint64_t count)
{
	table_events(table, title, count, false);
}

void table_fixed(struct table *table, const char *title, double value, bool estimated,
		 struct table_precision precision)
{
	if (!start_number(table, title, isnan(value)))
		return;
	if (table->format == TABLE_TEXT)
		put_digits(table, estimated ? "~" : "",
			   number_fixed(value, precision.text_decimals).text, precision.unit);
	else if (table->format == TABLE_CSV)
		csv_write_number(&table->csv, number_fixed(value, precision.csv_decimals).text);
	else
		json_figure(&table->json, key_of(title).text, value);
}

void table_number(struct table *table, const char *title, double value)
{
	table_fixed(table, title, value, false, (struct table_precision){ "", 2, 4 });
}

void table_seconds(struct table *table, const char *title, double seconds, bool estimated)
{
	table_fixed(table, title, seconds, estimated, (struct table_precision){ "s", 3, 6 });
}

/* Text has the unit that suits the figure. The other formats have seconds, to the nanosecond. */
void table_duration(struct table *table, const char *title, double nanoseconds)
{
	static const char *const units[] = { "us", "ms", "s" };
	double figure = nanoseconds / 1e3;
	size_t unit = 0;

	for (; unit + 1 < ARRAY_SIZE(units) && figure >= 1e3; unit++)
		figure /= 1e3;
	if (table->format == TABLE_JSON)
		table_value(table, title, round(nanoseconds) / 1e9);
	else
		table_fixed(table, title, table->format == TABLE_TEXT ? figure : nanoseconds / 1e9,
			    false, (struct table_precision){ units[unit], 3, 9 });
}

void table_percent(struct table *table, const char *title, double percent, bool estimated)
{
	table_fixed(table, title, percent, estimated, (struct table_precision){ "%", 2, 4 });
	if (percent >= WARM_PERCENT)
		table_set_style(table, percent >= HOT_PERCENT ? TEXT_HOT : TEXT_WARM);
}

void table_signed(struct table *table, const char *title, double value)
{
	bool is_text = table->format == TABLE_TEXT;

	if (table->format == TABLE_JSON)
		table_number(table, title, value);
	else if (start_number(table, title, isnan(value)))
		put_digits(table, value < 0 ? "-" : (is_text ? "+" : ""),
			   number_fixed(fabs(value), is_text ? 2 : 4).text, "");
}

void table_value(struct table *table, const char *title, double value)
{
	if (!start_number(table, title, isnan(value)))
		return;
	if (table->format == TABLE_JSON)
		json_number(&table->json, key_of(title).text, value);
	else
		put_digits(table, "", number_general(value).text, "");
}

static void begin_json_rows(struct table *table)
{
	if (table->key)
		json_begin_array(&table->json, table->key);
	table->json_depth = table->json.depth;
	if (table->has_one_line_rows)
		table->json.indented_levels = table->json_depth;
}

void table_end_row(struct table *table)
{
	if (table->format == TABLE_CSV)
		csv_end_row(&table->csv);
	else if (table->format == TABLE_JSON && table->has_titles)
		json_end_to(&table->json, table->json_depth);
	else if (table->format == TABLE_JSON)
		begin_json_rows(table);
	table->count += table->has_titles;
	table->has_titles = true;
}

void table_make_optional(struct table *table, unsigned int rank)
{
	if (table->format == TABLE_TEXT && !table->has_titles)
		table->text.columns.items[table->text.columns.count - 1].optional = rank;
}

void table_set_style(struct table *table, enum text_style style)
{
	if (table->format == TABLE_TEXT && table->has_titles)
		table->text.styles.items[table->text.styles.count - 1] = style;
}

void table_note(struct table *table, const char *format, ...)
{
	AUTO_FREE char *text = TEXT_FORMATTED(format);

	if (table->format == TABLE_TEXT)
		vector_push(&table->text.notes,
			    (struct text_note){ table->text.cells.count, text_printable(text) });
}

void table_begin_list(struct table *table, const char *key)
{
	if (table->format == TABLE_JSON && table->has_titles)
		json_begin_array(&table->json, key);
}

/* The row is one level down, and its list two. */
void table_begin_item(struct table *table)
{
	if (table->format != TABLE_JSON || !table->has_titles)
		return;
	json_end_to(&table->json, table->json_depth + 2);
	json_begin_object(&table->json, NULL);
}
