/* SPDX-License-Identifier: GPL-2.0-only */
/* Reports: a profile as tables, for people and for programs. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "naming/source_folders.h"
#include "output/table.h"
#include "profile/column.h"
#include "profile/metric.h"
#include "query/basis.h"

enum report_kind {
	REPORT_SUMMARY,
	REPORT_HOTSPOTS,
	REPORT_HW_EVENTS,
	REPORT_CALLSTACKS,
	REPORT_TOP_DOWN,
	REPORT_CALLERS,
	REPORT_TIMELINE,
	REPORT_WAITS,
	REPORT_CONCURRENCY,
	REPORT_TASKS,
	REPORT_ANNOTATE,
};

struct report_request {
	enum report_kind kind;
	enum table_format format;
	char csv_delimiter;
	struct profile_grouping grouping; /* empty: by function, module and perhaps container */
	struct profile_filter filter;
	uint64_t limit; /* 0: as many as suit the kind and the format */
	uint64_t interval; /* of the timeline, in nanoseconds; 0: one that suits its length */
	struct source_folders sources;
	struct profile *baseline; /* the result to compare with, or NULL */
	enum profile_compare_by compare_by;
};

/* The word for each kind, then NULL. */
extern const char *const report_kind_names[];

/* The set of columns that a request of @kind may group and filter by. */
unsigned int report_columns(enum report_kind kind);

/* Replays @profile and writes the report. Text and JSON include its warnings; CSV does not. */
MUST_CHECK struct error *report_write(struct profile *profile, const struct report_request *request,
				      FILE *out);

/* The rest is for the reports themselves. */

#define REPORT_NO_SAMPLES "There are no samples to show."

/*
 * Prepares @table for the report's rows, and writes what every report says of the replayed @profile.
 * In JSON, the caller may add members to the table's document before the first row.
 */
void report_begin(struct table *table, const struct report_request *request,
		  const struct profile *profile, const struct profile_metrics *metrics, FILE *out);

/* Ends the report, of which @hidden rows were left out. Without any rows, text says @absence. */
void report_finish(struct table *table, size_t hidden, const char *absence);

/* Replays the samples only for their totals, for a report whose rows are about something else. */
MUST_CHECK struct error *report_count_samples(struct profile *profile,
					      const struct profile_filter *filter);

#endif
