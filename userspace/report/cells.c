// SPDX-License-Identifier: GPL-2.0-only
#include "report/cells.h"

#include <math.h>

#define MAX_TITLE_SIZE 32

void cells_value(struct table *table, enum profile_column column, const struct profile_value *value)
{
	/* A column of numbers has a text where there is no number, as for time without samples. */
	if (profile_columns[column].is_number && !(value && value->text))
		table_id(table, profile_columns[column].title, value ? value->number : TABLE_NONE);
	else
		table_text(table, profile_columns[column].title, value ? value->text : NULL);
}

void cells_groups(struct table *table, const struct profile_grouping *grouping,
		  const struct profile_value *values, unsigned int columns)
{
	for (size_t i = 0; i < grouping->count; i++)
		if (columns & 1U << grouping->columns[i])
			cells_value(table, grouping->columns[i], values ? &values[i] : NULL);
}

static const char *joined(char title[MAX_TITLE_SIZE], const char *name, const char *figure)
{
	snprintf(title, MAX_TITLE_SIZE, "%s %s", name, figure);
	return title;
}

/* Text has short titles, with the name over the first figure. */
void cells_cost(struct table *table, const struct profile_query *query, const char *name,
		const struct profile_cost *cost, uint64_t whole)
{
	double seconds = cost ? profile_seconds(&query->metrics, cost->ticks) : NAN;
	double percent = cost ? profile_percent(cost->weight, whole) : NAN;
	uint64_t samples = cost ? cost->samples : TABLE_NONE;
	char title[MAX_TITLE_SIZE];

	if (table->format != TABLE_TEXT) {
		table_count(table, joined(title, name, "Samples"), samples);
		table_seconds(table, joined(title, name, "Time"), seconds, false);
		table_percent(table, joined(title, name, "Percent"), percent, false);
		return;
	}
	table_percent(table, name, percent, query->metrics.lead_is_estimated);
	if (query->metrics.clock.source != CLOCK_SOURCE_NONE) {
		table_seconds(table, "Time", seconds, query->metrics.clock.estimated);
		table_make_optional(table, 1);
	}
	table_count(table, "Samples", samples);
	table_make_optional(table, 2);
}
