/* SPDX-License-Identifier: GPL-2.0-only */
/* What all exports have in common. */
#ifndef EXPORT_EXPORT_H
#define EXPORT_EXPORT_H

#include "naming/source_folders.h"
#include "output/json.h"
#include "profile/column.h"
#include "query/basis.h"

/* A zeroed request is for all samples. A format gets only the parts that its row in cli takes. */
struct export_request {
	struct profile_filter filter;
	bool waits; /* those, and not the samples */
	struct source_folders sources;
	struct profile *baseline; /* the result to compare with, or NULL */
	enum profile_compare_by compare_by;
};

/* Replays @profile and writes it. The stream's errors are left to the caller. */
typedef struct error *exporter(struct profile *profile, const struct export_request *request,
			       FILE *out);

/* After a replay: appends a line for the sampler and one for each warning, for a file to carry. */
void export_list_remarks(const struct profile *profile, struct strings *remarks);

#endif
