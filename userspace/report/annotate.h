/* SPDX-License-Identifier: GPL-2.0-only */
/* The heaviest functions' source and instructions, with the samples of each. */
#ifndef REPORT_ANNOTATE_H
#define REPORT_ANNOTATE_H

#include "query/annotation.h"
#include "report/cells.h"

struct annotated_file {
	struct source_text text;
	const char *problem; /* why it has no text, or NULL */
	bool is_newer; /* than the result */
};

struct annotator {
	const struct profile *profile;
	const struct report_request *request;
	struct profile_annotation annotation;
	struct map files; /* by their interned paths */
	FILE *out;
};

/* It lasts as long as @annotator. */
NEVER_NULL const struct annotated_file *annotate_file(struct annotator *annotator,
						      const char *path);

void annotate_write_text(struct annotator *annotator);

#endif
