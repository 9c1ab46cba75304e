/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A report whose rows are written one by one, in any format. Every cell comes with its column's
 * title, from which JSON makes the key: "Self Time" gives "self_time". The first row is only there
 * for its titles, and its values are ignored.
 */
#ifndef REPORT_SHEET_H
#define REPORT_SHEET_H

#include "output/json.h"
#include "output/text.h"
#include "profile/metric.h"
#include "report/report.h"

struct sheet {
	const struct profile *profile;
	const struct profile_metrics *metrics;
	enum report_format format;
	FILE *out;
	struct csv csv;
	struct text_table table;
	json_t *row;
	json_t *list;
	json_t *target; /* the row, or the last item of its list */
	bool has_titles;
	size_t count; /* of rows so far */
};

/* Writes what every report says of the replayed @profile. Takes over @extra, more keys for JSON. */
void sheet_begin(struct sheet *sheet, const struct report_request *request,
		 const struct profile *profile, const struct profile_metrics *metrics,
		 json_t *extra, FILE *out);

/* @hidden rows were left out. Without any rows, text says @absence. */
void sheet_finish(struct sheet *sheet, size_t hidden, const char *absence);

/* NULL and NAN leave a cell empty. */
void sheet_text(struct sheet *sheet, const char *title, const char *text);
void sheet_count(struct sheet *sheet, const char *title, const uint64_t *count);
void sheet_figure(struct sheet *sheet, const char *title, const char *figure); /* to the right */
void sheet_flag(struct sheet *sheet, const char *title, bool flag);
void sheet_seconds(struct sheet *sheet, const char *title, double seconds, bool estimated);
void sheet_short_seconds(struct sheet *sheet, const char *title, double seconds);
void sheet_duration(struct sheet *sheet, const char *title, double nanoseconds);
void sheet_number(struct sheet *sheet, const char *title, double value);
void sheet_value(struct sheet *sheet, const char *title, double value); /* of any sign and size */
void sheet_percent(struct sheet *sheet, const char *title, double percent, bool estimated);
void sheet_change(struct sheet *sheet, const char *title, double points); /* with its sign */

/* In text only, for the last cell: see text.h. */
void sheet_make_spare(struct sheet *sheet, unsigned int spare);
void sheet_set_style(struct sheet *sheet, enum text_style style);

/* The columns of @grouping from the @first on. Those beyond the @count of @values are empty. */
void sheet_groups(struct sheet *sheet, const struct profile_grouping *grouping, size_t first,
		  const struct profile_value *values, size_t count);

/* Text has these last, where a long value pushes nothing aside. */
#define SHEET_LONG_COLUMNS \
	(1U << COLUMN_FUNCTION | 1U << COLUMN_SOURCE_FUNCTION | 1U << COLUMN_SOURCE_FILE)

/* Those columns of @grouping that have a bit in @columns. Without @values they are empty. */
void sheet_groups_in(struct sheet *sheet, const struct profile_grouping *grouping,
		     const struct profile_value *values, unsigned int columns);

/* Samples, time and the share of @whole, with titles such as "Self Time". @cost may be NULL. */
void sheet_cost(struct sheet *sheet, const char *name, const struct profile_cost *cost,
		uint64_t whole);

/* In JSON only: a row may end with a list, and the cells after each item's start are that item's. */
void sheet_start_list(struct sheet *sheet, const char *key);
void sheet_start_item(struct sheet *sheet);

void sheet_end_row(struct sheet *sheet);

#endif
