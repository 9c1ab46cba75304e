/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The only way to read source files. Their paths come from a result, which is untrusted, so a file is
 * read only if it lies below a folder that the user offered. Below that folder, no link is followed,
 * and nothing hidden is opened: that is where a tree keeps its secrets.
 */
#ifndef NAMING_SOURCE_FOLDERS_H
#define NAMING_SOURCE_FOLDERS_H

#include "base/buffer.h"
#include "base/error.h"

#define SOURCE_MAX_SIZE (16 << 20)

struct source_folder {
	char *path;
	int fd;
};

/* A zeroed set offers nothing. */
struct source_folders {
	VECTOR(struct source_folder) list;
};

/* A zeroed text is empty. */
struct source_text {
	char *path; /* of the file that was read; show it, since it may be only a namesake */
	uint64_t modified; /* nanoseconds since 1970 */
	VECTOR(const char *) lines; /* line 1 first, without their ends; any bytes but NUL */
	struct buffer bytes;
};

/* Offers each of @paths. It is an error if one is no folder. */
MUST_CHECK struct error *source_folders_add(struct source_folders *folders,
					    const struct strings *paths);
void source_folders_deinit(struct source_folders *folders);

/*
 * Fills the empty @text with the file that was compiled as @recorded: the one whose path below a
 * folder is the longest end of that. Returns NULL, or why there is none, with a remedy.
 */
const char *source_folders_read(const struct source_folders *folders, const char *recorded,
				struct source_text *text);
void source_text_deinit(struct source_text *text);

#endif
