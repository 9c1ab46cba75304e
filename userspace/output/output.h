/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The file or pipe that a report or an export goes to. Writers use its stream without checking
 * each call, since the first failure is kept until the end. A regular file is written under a
 * temporary name and renamed when it is complete.
 */
#ifndef OUTPUT_OUTPUT_H
#define OUTPUT_OUTPUT_H

#include "base/error.h"

struct output {
	FILE *stream;
	const char *path; /* NULL for standard output */
	int folder; /* that has the next two names */
	char *temporary; /* NULL when writing in place, as to a pipe or a device */
	char *destination;
	size_t written;
	int fd;
	int failure; /* the first errno, or 0 */
};

/* @path is NULL or "-" for standard output. @output must not move afterwards. */
void output_open(struct output *output, const char *path);

/*
 * Frees @output. If the writer's @error is NULL and every write succeeded, puts the file in place.
 * Otherwise leaves any older file as it was, and returns the first error.
 */
MUST_CHECK struct error *output_close(struct output *output, struct error *error);

#endif
