/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The actions that look at a result. Data goes to standard output or to the file asked for.
 * Warnings go to standard error when the format has no place for them.
 */
#ifndef CLI_SHOW_H
#define CLI_SHOW_H

#include "base/error.h"
#include "base/vector.h"

/* Values as the user typed them; NULL where not given. A bad one is a usage error. */
struct show_options {
	const char *result; /* NULL: the latest in the current directory */
	const char *baseline; /* the first of two results */
	const char *report;
	const char *format;
	const char *export_format;
	const char *output; /* -o or -report-output; NULL or "-" is standard output */
	const char *csv_delimiter;
	struct strings groups; /* each -group-by value */
	struct strings filters; /* each -filter value */
	struct strings source_folders; /* each -source-search-dir value */
	const char *time_filter;
	const char *interval;
	const char *compare_by;
	bool waits; /* export those, and not the samples */
	uint64_t width; /* of text; 0: the terminal's, if it goes to one; UINT64_MAX: any */
	uint64_t limit; /* 0: the report's default */
};

MUST_CHECK struct error *show_report(const struct show_options *options);
MUST_CHECK struct error *show_export(const struct show_options *options);

/*
 * The end of a collection: the summary and the top functions, on standard output. If
 * DEBUGINFOD_URLS is set, it first adds the debug files that the servers have.
 */
MUST_CHECK struct error *show_closing(const char *result);

#endif
