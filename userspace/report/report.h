/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A report shows a result as tables: in text for people, or in CSV or JSON for programs. Each kind
 * of report defines its struct report_kind in the file that writes it, and report.c lists them
 * all.
 */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "naming/source_folders.h"
#include "output/table.h"
#include "query/basis.h"

struct report_request {
	const struct report_kind *kind;
	enum table_format format;
	char csv_delimiter;
	struct profile_grouping grouping; /* empty: by function, module and perhaps container */
	uint64_t limit; /* 0: as many as suit the kind and the format */
	uint64_t interval; /* of the timeline, in nanoseconds; 0: one that suits its length */
	struct source_folders sources;
	struct profile_query *baseline; /* that of the result to compare with, or NULL */
	enum profile_compare_by compare_by;
};

#define REPORT_TAKES_INTERVAL (1U << 0)
#define REPORT_TAKES_SOURCES (1U << 1)
#define REPORT_TAKES_BASELINE (1U << 2)

struct report_kind {
	const char *name;
	/* Replays @query and writes the report. Text and JSON include its warnings; CSV does not. */
	struct error *(*write)(struct profile_query *query, const struct report_request *request,
			       FILE *out);
	unsigned int columns; /* the set that it may group and filter by */
	unsigned int flags;
};

/* Ends with NULL. Usage errors and the shells' completion take their names from here. */
extern const struct report_kind *const report_kinds[];

/* The rest is for the reports themselves. */

#define REPORT_NO_SAMPLES "There are no samples to show."

/*
 * Prepares @table for the report's rows, and writes what every report says of the replayed @query.
 * In JSON, the caller may add members to the table's document before the first row.
 */
void report_begin(struct table *table, const struct report_request *request,
		  const struct profile_query *query, FILE *out);

/* Ends the report, of which @hidden rows were left out. Without any rows, text says @absence. */
void report_finish(struct table *table, size_t hidden, const char *absence);

/* Writes the hotspots of @query beside those of the request's baseline. */
MUST_CHECK struct error *report_compare(struct profile_query *query,
					const struct report_request *request, FILE *out);

#endif
