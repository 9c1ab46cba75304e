/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a zip archive that holds one file. It never seeks, so it can go down a pipe. */
#ifndef OUTPUT_ZIP_H
#define OUTPUT_ZIP_H

#include "output/gzip.h"

struct zip {
	FILE *file; /* for the content */
	FILE *out;
	const char *name;
	struct gzip_totals totals;
};

/*
 * Write the content to @zip->file in between. @zip must not move, and @name must last until the
 * end.
 */
void zip_begin(struct zip *zip, const char *name, FILE *out);
void zip_end(struct zip *zip);

#endif
