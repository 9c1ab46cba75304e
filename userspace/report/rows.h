/* SPDX-License-Identifier: GPL-2.0-only */
/* A tally's rows and their figures, in each format. */
#ifndef REPORT_ROWS_H
#define REPORT_ROWS_H

#include "output/json.h"
#include "profile/metric.h"
#include "query/tally.h"

struct rows {
	const struct profile_tally *tally; /* ranked */
	const struct profile_metrics *metrics;
	uint64_t limit; /* 0: all */
	bool about_events; /* show miss rates too; and in text, events in place of time */
	bool clipped; /* in text, cut names that overrun the page */
};

void rows_write_text(const struct rows *rows, FILE *out);
void rows_write_csv(const struct rows *rows, struct csv *csv);
json_t *rows_to_json(const struct rows *rows);

#endif
