/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The annotate report: the source lines and the instructions of the heaviest functions, with the
 * samples of each. annotate.c writes CSV and JSON, and annotate_text.c writes text.
 */
#ifndef REPORT_ANNOTATE_H
#define REPORT_ANNOTATE_H

#include "query/annotation.h"
#include "report/cells.h"

struct annotated_file {
	struct source_text text;
	const char *problem; /* why it has no text, or NULL */
	bool is_newer; /* it was modified after the result was collected */
};

struct annotator {
	const struct profile_query *query;
	const struct report_request *request;
	struct profile_annotation annotation;
	struct map files; /* by their interned paths */
	FILE *out;
};

/* Reads the source file @path on first use. The result lasts as long as @annotator. */
NEVER_NULL const struct annotated_file *annotate_file(struct annotator *annotator,
						      const char *path);

void annotate_write_text(struct annotator *annotator);

#endif
