// SPDX-License-Identifier: GPL-2.0-only
#include "report/rows.h"

#include <math.h>

#include "output/number.h"
#include "output/text.h"

#define MAX_FIGURES (3 + RESULT_MAX_EVENTS + PROFILE_MAX_RATIOS)

enum figure_kind {
	FIGURE_SAMPLES,
	FIGURE_TIME,
	FIGURE_PERCENT,
	FIGURE_EVENT,
	FIGURE_RATIO
};

/* One row's entry in a column of figures. */
struct figure {
	enum figure_kind kind;
	const char *title;
	const char *key;
	const char *unit;
	int decimals; /* in text; 0 for a count */
	bool estimated;
	bool unknown;
	uint64_t count;
	double value;
};

struct figures {
	struct figure items[MAX_FIGURES];
	size_t count;
};

static void add_count(struct figures *figures, enum figure_kind kind, const char *title,
		      const char *key, const struct profile *profile, size_t event, uint64_t count)
{
	figures->items[figures->count++] = (struct figure){
		kind,
		title,
		key,
		"",
		.estimated = kind == FIGURE_EVENT && profile->events[event].estimated,
		.unknown = !profile_is_counted(profile, event),
		.count = count
	};
}

static void add_value(struct figures *figures, struct figure figure, double value)
{
	figure.value = value;
	figure.unknown = isnan(value);
	figures->items[figures->count++] = figure;
}

static void add_ratios(struct figures *figures, const struct rows *rows,
		       const struct profile_count *counts)
{
	for (size_t i = 0; i < rows->metrics->ratio_count; i++) {
		const struct profile_ratio *ratio = &rows->metrics->ratios[i];

		if (rows->about_events || !ratio->is_percentage)
			add_value(figures,
				  (struct figure){ FIGURE_RATIO, ratio->title, ratio->key,
						   ratio->is_percentage ? "%" : "", 2,
						   .estimated = ratio->estimated },
				  profile_ratio(ratio, counts));
	}
}

/* Every row has the same figures, in the order of the CSV columns. */
static void list_figures(const struct rows *rows, const struct profile_count *counts,
			 struct figures *figures)
{
	const struct profile *profile = rows->tally->profile;
	const struct profile_clock *clock = &rows->metrics->clock;
	size_t lead = profile_lead_event(profile);

	figures->count = 0;
	add_count(figures, FIGURE_SAMPLES, "Samples", "samples", profile, lead,
		  counts[lead].samples);
	add_value(figures,
		  (struct figure){ FIGURE_TIME, "CPU Time", "cpu_time", "s", 3,
				   .estimated = profile->events[clock->event].estimated },
		  profile_seconds(clock, counts));
	add_value(figures,
		  (struct figure){ FIGURE_PERCENT, "Percent", "percent", "%", 2,
				   .estimated = profile->events[lead].estimated },
		  profile_percent(counts[lead].weight, profile->totals[lead].weight));
	for (size_t i = 0; i < profile->run->event_count; i++)
		add_count(figures, FIGURE_EVENT, profile->run->events[i].name,
			  profile->run->events[i].name, profile, i, counts[i].events);
	add_ratios(figures, rows, counts);
}

static size_t shown_count(const struct rows *rows)
{
	return MIN(rows->tally->rows.count, rows->limit ?: SIZE_MAX);
}

static bool is_in_text(const struct rows *rows, const struct figure *figure)
{
	if (figure->kind == FIGURE_TIME)
		return !rows->about_events && !figure->unknown;
	if (figure->kind == FIGURE_EVENT)
		return rows->about_events;
	return !rows->about_events || figure->kind == FIGURE_RATIO;
}

/* Figures come first, and paths and functions last, where a long one pushes nothing aside. */
static void order_for_text(const struct profile_grouping *grouping, size_t *order)
{
	static const int lateness[COLUMN_COUNT] = {
		[COLUMN_SOURCE_FILE] = 1, [COLUMN_SOURCE_FUNCTION] = 2, [COLUMN_FUNCTION] = 2
	};
	size_t count = 0;

	for (int turn = 0; turn <= lateness[COLUMN_FUNCTION]; turn++)
		for (size_t i = 0; i < grouping->count; i++)
			if (lateness[grouping->columns[i]] == turn)
				order[count++] = i;
}

static void add_figure_cell(struct text_table *table, const struct figure *figure)
{
	struct number number;

	if (figure->unknown) {
		text_table_add_cell(table, "-");
		return;
	}
	number = figure->decimals ? number_fixed(figure->value, figure->decimals) :
				    number_grouped(figure->count);
	text_table_add_cell(table, "%s%s%s", figure->estimated ? "~" : "", number.text,
			    figure->unit);
	if (figure->kind == FIGURE_PERCENT)
		text_table_set_heat(table, figure->value);
}

static void add_text_row(const struct rows *rows, const struct profile_row *row,
			 const size_t *order, struct text_table *table)
{
	struct figures figures;

	list_figures(rows, row->counts, &figures);
	for (size_t i = 0; i < figures.count; i++)
		if (is_in_text(rows, &figures.items[i]))
			add_figure_cell(table, &figures.items[i]);
	for (size_t i = 0; i < rows->tally->grouping.count; i++) {
		const struct profile_value *value = &row->values[order[i]];

		if (value->text)
			text_table_add_cell(table, "%s", *value->text ? value->text : "-");
		else
			text_table_add_cell(table, "%s", number_whole(value->number).text);
	}
}

static void add_text_columns(const struct rows *rows, const size_t *order, struct text_table *table)
{
	const struct profile_grouping *grouping = &rows->tally->grouping;
	struct figures figures;

	list_figures(rows, rows->tally->profile->totals, &figures);
	for (size_t i = 0; i < figures.count; i++)
		if (is_in_text(rows, &figures.items[i]))
			text_table_add_column(table, figures.items[i].title, false);
	for (size_t i = 0; i < grouping->count; i++)
		text_table_add_column(table, profile_column_title(grouping->columns[order[i]]),
				      !profile_column_is_number(grouping->columns[order[i]]));
}

void rows_write_text(const struct rows *rows, FILE *out)
{
	size_t order[COLUMN_COUNT] = {}, hidden = rows->tally->rows.count - shown_count(rows);
	struct text_table table = { .clipped = rows->clipped };

	if (!rows->tally->rows.count) {
		fputs("\nThere are no samples to show.\n", out);
		return;
	}
	order_for_text(&rows->tally->grouping, order);
	add_text_columns(rows, order, &table);
	for (size_t i = 0; i < shown_count(rows); i++)
		add_text_row(rows, &rows->tally->rows.items[i], order, &table);
	text_table_finish(&table, out);
	if (hidden)
		fprintf(out, "(and %s more)\n", number_grouped(hidden).text);
}

static struct number csv_number(const struct figure *figure)
{
	if (figure->unknown)
		return (struct number){};
	if (!figure->decimals)
		return number_whole(figure->count);
	return number_fixed(figure->value, figure->kind == FIGURE_TIME ? 6 : 4);
}

static void write_csv_row(const struct rows *rows, const struct profile_row *row, struct csv *csv)
{
	struct figures figures;

	for (size_t i = 0; i < rows->tally->grouping.count; i++) {
		if (row->values[i].text)
			csv_write_text(csv, row->values[i].text);
		else
			csv_write_number(csv, number_whole(row->values[i].number).text);
	}
	list_figures(rows, row->counts, &figures);
	for (size_t i = 0; i < figures.count; i++)
		csv_write_number(csv, csv_number(&figures.items[i]).text);
	csv_end_row(csv);
}

void rows_write_csv(const struct rows *rows, struct csv *csv)
{
	struct figures figures;

	for (size_t i = 0; i < rows->tally->grouping.count; i++)
		csv_write_text(csv, profile_column_title(rows->tally->grouping.columns[i]));
	list_figures(rows, rows->tally->profile->totals, &figures);
	for (size_t i = 0; i < figures.count; i++)
		csv_write_text(csv, figures.items[i].title);
	csv_end_row(csv);
	for (size_t i = 0; i < shown_count(rows); i++)
		write_csv_row(rows, &rows->tally->rows.items[i], csv);
}

static json_t *figure_to_json(const struct figure *figure)
{
	if (figure->unknown)
		return json_null();
	return figure->decimals ? json_figure(figure->value) : json_count(figure->count);
}

static json_t *row_to_json(const struct rows *rows, const struct profile_row *row)
{
	json_t *object = json_object(), *events = json_object();
	struct figures figures;

	for (size_t i = 0; i < rows->tally->grouping.count; i++)
		json_put(object, profile_column_key(rows->tally->grouping.columns[i]),
			 row->values[i].text ? json_text(row->values[i].text) :
					       json_count(row->values[i].number));
	list_figures(rows, row->counts, &figures);
	for (size_t i = 0; i < figures.count; i++)
		json_put(figures.items[i].kind == FIGURE_EVENT ? events : object,
			 figures.items[i].key, figure_to_json(&figures.items[i]));
	json_put(object, "events", events);
	return object;
}

json_t *rows_to_json(const struct rows *rows)
{
	json_t *array = json_array();

	for (size_t i = 0; i < shown_count(rows); i++)
		json_array_append_new(array, row_to_json(rows, &rows->tally->rows.items[i]));
	return array;
}
