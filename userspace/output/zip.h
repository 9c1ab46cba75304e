/* SPDX-License-Identifier: GPL-2.0-only */
/* A zip archive of one file. It never seeks, so that it can go down a pipe. */
#ifndef OUTPUT_ZIP_H
#define OUTPUT_ZIP_H

#include "output/gzip.h"

struct zip {
	FILE *file; /* for the content */
	FILE *out;
	const char *name;
	struct gzip_totals totals;
};

/* @zip must not move, and @name must last, until the end. */
void zip_begin(struct zip *zip, const char *name, FILE *out);
void zip_end(struct zip *zip);

#endif
