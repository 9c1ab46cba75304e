/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An export writes a result in another tool's format. Each format has a file here that defines its
 * struct export_format, and cli/export_table.c lists them all.
 */
#ifndef EXPORT_EXPORT_H
#define EXPORT_EXPORT_H

#include "naming/source_folders.h"
#include "output/json.h"
#include "query/basis.h"

/* A zeroed request is for all samples. A format gets only the parts that its flags name. */
struct export_request {
	bool waits; /* export the waits instead of the samples */
	struct source_folders sources;
	struct profile_query *baseline; /* that of the result to compare with, or NULL */
	enum profile_compare_by compare_by;
};

#define EXPORT_TAKES_WAITS (1U << 0)
#define EXPORT_TAKES_SOURCES (1U << 1)
#define EXPORT_TAKES_BASELINE (1U << 2)
#define EXPORT_IS_BINARY (1U << 3) /* so it is kept off a terminal */

struct export_format {
	const char *name;
	/* Replays @query and writes it. The stream's errors are left to the caller. */
	struct error *(*write)(struct profile_query *query, const struct export_request *request,
			       FILE *out);
	unsigned int flags;
};

/* The server answers scrapes with this one. */
extern const struct export_format export_pprof;

/* Appends a line for the sampler and one for each warning of the replayed @query. */
void export_list_remarks(const struct profile_query *query, struct strings *remarks);

#endif
