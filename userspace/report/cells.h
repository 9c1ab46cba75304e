/* SPDX-License-Identifier: GPL-2.0-only */
/* The cells that many reports' tables have: the values that a row is grouped by, and its cost. */
#ifndef REPORT_CELLS_H
#define REPORT_CELLS_H

#include "report/report.h"

/* Sets of columns, with a bit for each. Text has the long ones last, where they push nothing aside. */
#define CELLS_ALL_COLUMNS (~0U)
#define CELLS_LONG_COLUMNS \
	(1U << COLUMN_FUNCTION | 1U << COLUMN_SOURCE_FUNCTION | 1U << COLUMN_SOURCE_FILE)

/* In all three, a NULL value or cost gives empty cells. */
void cells_value(struct table *table, enum profile_column column,
		 const struct profile_value *value);

/* A cell for each column of @grouping that is in the set @columns. */
void cells_groups(struct table *table, const struct profile_grouping *grouping,
		  const struct profile_value *values, unsigned int columns);

/* Samples, time and the share of the weight @whole, under titles such as "@name Time". */
void cells_cost(struct table *table, const struct profile_query *query, const char *name,
		const struct profile_cost *cost, uint64_t whole);

#endif
