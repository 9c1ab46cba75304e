/* SPDX-License-Identifier: GPL-2.0-only */
/* Reports: a profile as tables, for people and for programs. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "naming/source_folders.h"
#include "profile/column.h"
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
enum report_format {
	REPORT_TEXT,
	REPORT_CSV,
	REPORT_JSON
};

struct report_request {
	enum report_kind kind;
	enum report_format format;
	char csv_delimiter;
	struct profile_grouping grouping; /* empty: by function, module and perhaps container */
	struct profile_filter filter;
	uint64_t limit; /* 0: as many as suit the kind and the format */
	uint64_t interval; /* of the timeline, in nanoseconds; 0: one that suits its length */
	struct source_folders sources;
	struct profile *baseline; /* the result to compare with, or NULL */
	enum profile_compare_by compare_by;
};

/* The word for each kind and format, then NULL. */
extern const char *const report_kind_names[];
extern const char *const report_format_names[];

/* The set of columns that a request of @kind may group and filter by. */
unsigned int report_columns(enum report_kind kind);

/* Replays @profile and writes the report. Text and JSON include its warnings; CSV does not. */
MUST_CHECK struct error *report_write(struct profile *profile, const struct report_request *request,
				      FILE *out);

#endif
