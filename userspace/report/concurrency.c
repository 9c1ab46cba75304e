// SPDX-License-Identifier: GPL-2.0-only
/* The concurrency report: a histogram of time by the number of threads that were running. */
#include <math.h>

#include "output/number.h"
#include "report/threading.h"

#define BAR "########################################"

static void write_row(struct table *table, const struct profile_grouping *grouping,
		      const struct profile_histogram *histogram, uint64_t threads, uint64_t time)
{
	double percent = time ? profile_percent(time, histogram->since) : 0;

	cells_groups(table, grouping, histogram->values, CELLS_ALL_COLUMNS);
	if (grouping->count)
		table_number(table, "Average", histogram->average);
	table_count(table, "Threads", threads);
	table_seconds(table, "Time", number_seconds(time), false);
	table_percent(table, "Percent", percent, false);
	if (table->format == TABLE_TEXT)
		table_text(table, "Share",
			   &BAR[strlen(BAR) - (size_t)round(percent / 100 * strlen(BAR))]);
	table_end_row(table);
}

size_t concurrency_write_rows(const struct profile_concurrency *concurrency, size_t limit,
			      struct table *table)
{
	const struct profile_grouping *grouping = &concurrency->grouping;
	const struct profile_histogram *histograms = grouping->count ? concurrency->groups.items :
								       &concurrency->all;
	size_t count = grouping->count ? concurrency->groups.count : 1, hidden = 0;

	write_row(table, grouping, &(struct profile_histogram){}, 0, 0);
	for (size_t i = 0; i < count; i++) {
		for (size_t threads = 0; threads < histograms[i].times.count; threads++) {
			if (i < limit)
				write_row(table, grouping, &histograms[i], threads,
					  histograms[i].times.items[threads]);
			else
				hidden++;
		}
	}
	return hidden;
}
