// SPDX-License-Identifier: GPL-2.0-only
/* The histogram of time by the number of running threads. */
#include <math.h>

#include "output/number.h"
#include "report/threading.h"

#define BAR "########################################"

static void write_row(struct sheet *sheet, const struct profile_grouping *grouping,
		      const struct profile_histogram *histogram, uint64_t threads, uint64_t time)
{
	double percent = time ? profile_percent(time, histogram->since) : 0;

	sheet_groups(sheet, grouping, 0, histogram->values,
		     histogram->values ? grouping->count : 0);
	if (grouping->count)
		sheet_number(sheet, "Average", histogram->average);
	sheet_count(sheet, "Threads", &threads);
	sheet_seconds(sheet, "Time", number_seconds(time), false);
	sheet_percent(sheet, "Percent", percent, false);
	if (sheet->format == REPORT_TEXT)
		sheet_text(sheet, "Share",
			   &BAR[strlen(BAR) - (size_t)round(percent / 100 * strlen(BAR))]);
	sheet_end_row(sheet);
}

size_t concurrency_write_rows(const struct profile_concurrency *concurrency, size_t limit,
			      struct sheet *sheet)
{
	const struct profile_grouping *grouping = &concurrency->grouping;
	const struct profile_histogram *histograms = grouping->count ? concurrency->groups.items :
								       &concurrency->all;
	size_t count = grouping->count ? concurrency->groups.count : 1, hidden = 0;

	write_row(sheet, grouping, &(struct profile_histogram){}, 0, 0);
	for (size_t i = 0; i < count; i++) {
		for (size_t threads = 0; threads < histograms[i].times.count; threads++) {
			if (i < limit)
				write_row(sheet, grouping, &histograms[i], threads,
					  histograms[i].times.items[threads]);
			else
				hidden++;
		}
	}
	return hidden;
}
