// SPDX-License-Identifier: GPL-2.0-only
#include "report/sheet.h"

#include <ctype.h>
#include <math.h>

#include "report/summary.h"

#define MAX_TITLE_SIZE 32

void sheet_begin(struct sheet *sheet, const struct report_request *request,
		 const struct profile *profile, const struct profile_metrics *metrics,
		 json_t *extra, FILE *out)
{
	*sheet = (struct sheet){ profile, metrics, request->format, out,
				 .csv = { out, request->csv_delimiter } };
	if (sheet->format == REPORT_TEXT) {
		summary_write_heading(profile, out);
		summary_write_totals(profile, metrics, out);
		summary_write_warnings(profile, out);
	} else if (sheet->format == REPORT_JSON) {
		json_t *head = json_object();

		json_put(head, "report", json_text(report_kind_names[request->kind]));
		summary_to_json(profile, metrics, head);
		json_object_update(head, extra);
		json_begin_rows(head, out);
		sheet->target = sheet->row = json_object();
	}
	json_decref(extra);
}

void sheet_finish(struct sheet *sheet, size_t hidden, const char *absence)
{
	if (sheet->format == REPORT_JSON) {
		json_end_rows(sheet->count + hidden, sheet->out);
		json_decref(sheet->row);
	} else if (sheet->format == REPORT_TEXT && !sheet->count && !hidden) {
		fprintf(sheet->out, "\n%s\n", absence);
		text_table_deinit(&sheet->table);
	} else if (sheet->format == REPORT_TEXT) {
		text_table_finish(&sheet->table, sheet->out);
		if (hidden)
			fprintf(sheet->out, "(and %s more, which -limit 0 shows)\n",
				number_grouped(hidden).text);
	}
}

/* Returns whether the title was all that was wanted. */
static bool put_title(struct sheet *sheet, const char *title, bool left_aligned)
{
	if (sheet->has_titles)
		return false;
	if (sheet->format == REPORT_TEXT)
		text_table_add_column(&sheet->table, title, left_aligned);
	else if (sheet->format == REPORT_CSV)
		csv_write_text(&sheet->csv, title);
	return true;
}

static void put_json(struct sheet *sheet, const char *title, json_t *value)
{
	char key[MAX_TITLE_SIZE] = {};

	for (size_t i = 0; title[i] && i + 1 < sizeof(key); i++)
		key[i] = (char)(title[i] == ' ' ? '_' : tolower(title[i]));
	json_object_set_new(sheet->target, key, value);
}

void sheet_text(struct sheet *sheet, const char *title, const char *text)
{
	if (put_title(sheet, title, true))
		return;
	if (sheet->format == REPORT_TEXT)
		text_table_add_cell(&sheet->table, "%s", text ?: "");
	else if (sheet->format == REPORT_CSV)
		csv_write_text(&sheet->csv, text ?: "");
	else
		put_json(sheet, title, json_text(text));
}

void sheet_figure(struct sheet *sheet, const char *title, const char *figure)
{
	if (!put_title(sheet, title, false))
		sheet_text(sheet, title, figure);
}

static void put_whole(struct sheet *sheet, const char *title, const uint64_t *count,
		      struct number (*for_text)(uint64_t))
{
	if (put_title(sheet, title, false))
		return;
	if (sheet->format == REPORT_TEXT)
		text_table_add_cell(&sheet->table, "%s", count ? for_text(*count).text : "");
	else if (sheet->format == REPORT_CSV)
		csv_write_number(&sheet->csv, count ? number_whole(*count).text : "");
	else
		put_json(sheet, title, count ? json_count(*count) : json_null());
}

void sheet_count(struct sheet *sheet, const char *title, const uint64_t *count)
{
	put_whole(sheet, title, count, number_grouped);
}

void sheet_flag(struct sheet *sheet, const char *title, bool flag)
{
	if (sheet->format == REPORT_JSON)
		put_json(sheet, title, json_boolean(flag));
	else
		sheet_text(sheet, title, flag ? "true" : "false");
}

struct style {
	const char *unit;
	int text_decimals;
	int csv_decimals;
};

static void put_figure(struct sheet *sheet, const char *title, double value, bool estimated,
		       struct style style)
{
	if (put_title(sheet, title, false))
		return;
	if (isnan(value))
		sheet_text(sheet, title, NULL);
	else if (sheet->format == REPORT_TEXT)
		text_table_add_cell(&sheet->table, "%s%s%s", estimated ? "~" : "",
				    number_fixed(value, style.text_decimals).text, style.unit);
	else if (sheet->format == REPORT_CSV)
		csv_write_number(&sheet->csv, number_fixed(value, style.csv_decimals).text);
	else
		put_json(sheet, title, json_figure(value));
}

void sheet_seconds(struct sheet *sheet, const char *title, double seconds, bool estimated)
{
	put_figure(sheet, title, seconds, estimated, (struct style){ "s", 3, 6 });
}

void sheet_short_seconds(struct sheet *sheet, const char *title, double seconds)
{
	put_figure(sheet, title, seconds, false, (struct style){ "s", 6, 9 });
}

/* In seconds, to the nanosecond. Text has a unit that suits the figure. */
void sheet_duration(struct sheet *sheet, const char *title, double nanoseconds)
{
	static const char *const units[] = { "us", "ms", "s" };
	double figure = nanoseconds / 1e3;
	size_t unit = 0;

	for (; unit + 1 < ARRAY_SIZE(units) && figure >= 1e3; unit++)
		figure /= 1e3;
	if (sheet->format == REPORT_JSON && sheet->has_titles && !isnan(nanoseconds))
		put_json(sheet, title, json_real(round(nanoseconds) / 1e9));
	else
		put_figure(sheet, title, sheet->format == REPORT_TEXT ? figure : nanoseconds / 1e9,
			   false, (struct style){ units[unit], 3, 9 });
}

void sheet_number(struct sheet *sheet, const char *title, double value)
{
	put_figure(sheet, title, value, false, (struct style){ "", 2, 4 });
}

void sheet_value(struct sheet *sheet, const char *title, double value)
{
	struct number number;

	if (put_title(sheet, title, false))
		return;
	snprintf(number.text, sizeof(number.text), "%.15g", value);
	if (isnan(value))
		sheet_text(sheet, title, NULL);
	else if (sheet->format == REPORT_TEXT)
		text_table_add_cell(&sheet->table, "%s", number.text);
	else if (sheet->format == REPORT_CSV)
		csv_write_number(&sheet->csv, number.text);
	else
		put_json(sheet, title, json_real(value));
}

void sheet_percent(struct sheet *sheet, const char *title, double percent, bool estimated)
{
	put_figure(sheet, title, percent, estimated, (struct style){ "%", 2, 4 });
	if (sheet->format == REPORT_TEXT && sheet->has_titles)
		text_table_set_heat(&sheet->table, percent);
}

void sheet_change(struct sheet *sheet, const char *title, double points)
{
	bool is_text = sheet->format == REPORT_TEXT;
	AUTO_FREE char *digits = NULL;

	if (!sheet->has_titles || isnan(points) || sheet->format == REPORT_JSON) {
		sheet_number(sheet, title, points);
		return;
	}
	digits = xasprintf("%s%s", points < 0 ? "-" : (is_text ? "+" : ""),
			   number_fixed(fabs(points), is_text ? 2 : 4).text);
	if (is_text)
		text_table_add_cell(&sheet->table, "%s", digits);
	else
		csv_write_number(&sheet->csv, digits);
}

void sheet_make_spare(struct sheet *sheet, unsigned int spare)
{
	if (sheet->format == REPORT_TEXT && !sheet->has_titles)
		text_table_make_spare(&sheet->table, spare);
}

void sheet_set_style(struct sheet *sheet, enum text_style style)
{
	if (sheet->format == REPORT_TEXT && sheet->has_titles)
		text_table_set_style(&sheet->table, style);
}

void sheet_groups(struct sheet *sheet, const struct profile_grouping *grouping, size_t first,
		  const struct profile_value *values, size_t count)
{
	for (size_t i = first; i < grouping->count; i++) {
		const char *title = profile_column_title(grouping->columns[i]);

		if (profile_column_is_number(grouping->columns[i]))
			put_whole(sheet, title, i < count ? &values[i].number : NULL, number_whole);
		else
			sheet_text(sheet, title, i < count ? values[i].text : NULL);
	}
}

static const char *joined(char title[MAX_TITLE_SIZE], const char *name, const char *figure)
{
	snprintf(title, MAX_TITLE_SIZE, "%s %s", name, figure);
	return title;
}

/* Text has short titles, with the name over the first figure. */
void sheet_cost(struct sheet *sheet, const char *name, const struct profile_cost *cost,
		uint64_t whole)
{
	const struct profile_metrics *metrics = sheet->metrics;
	const struct profile_event *events = sheet->profile->events;
	double seconds = cost ? profile_cost_seconds(metrics, cost) : NAN;
	double percent = cost ? profile_percent(cost->weight, whole) : NAN;
	char title[MAX_TITLE_SIZE];

	if (sheet->format == REPORT_TEXT) {
		sheet_percent(sheet, name, percent, events[metrics->lead].estimated);
		if (metrics->clock.source != CLOCK_SOURCE_NONE) {
			sheet_seconds(sheet, "Time", seconds,
				      events[metrics->clock.event].estimated);
			sheet_make_spare(sheet, 1);
		}
		sheet_count(sheet, "Samples", cost ? &cost->samples : NULL);
		sheet_make_spare(sheet, 2);
		return;
	}
	sheet_count(sheet, joined(title, name, "Samples"), cost ? &cost->samples : NULL);
	sheet_seconds(sheet, joined(title, name, "Time"), seconds, false);
	sheet_percent(sheet, joined(title, name, "Percent"), percent, false);
}

void sheet_start_list(struct sheet *sheet, const char *key)
{
	sheet->list = json_array();
	json_put(sheet->row, key, sheet->list);
}

void sheet_start_item(struct sheet *sheet)
{
	sheet->target = json_object();
	json_array_append_new(sheet->list, sheet->target);
}

void sheet_end_row(struct sheet *sheet)
{
	if (sheet->format == REPORT_CSV)
		csv_end_row(&sheet->csv);
	if (sheet->format == REPORT_JSON) {
		if (sheet->has_titles)
			json_write_row(sheet->row, !sheet->count, sheet->out);
		json_object_clear(sheet->row);
		sheet->target = sheet->row;
	}
	sheet->count += sheet->has_titles;
	sheet->has_titles = true;
}

void sheet_groups_in(struct sheet *sheet, const struct profile_grouping *grouping,
		     const struct profile_value *values, unsigned int columns)
{
	for (size_t i = 0; i < grouping->count; i++)
		if (columns & 1U << grouping->columns[i])
			sheet_groups(sheet,
				     &(struct profile_grouping){ { grouping->columns[i] }, 1 }, 0,
				     values ? &values[i] : NULL, !!values);
}
