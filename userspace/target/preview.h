/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A command's program and libraries, mapped into its process before the exec. A sampler lists them
 * like any target's code, so their unwind tables can be ready when the command starts. A copy of the
 * stack cannot stand in for those where the callers are on another stack, or beyond a huge frame.
 */
#ifndef TARGET_PREVIEW_H
#define TARGET_PREVIEW_H

#include <sys/uio.h>

#include "base/memory.h"

/* The start waits for these, so only the first are taken, which the program links to directly. */
#define PREVIEW_MAX_FILES 16

/* A zeroed one has no files. */
struct preview {
	struct iovec files[PREVIEW_MAX_FILES];
	size_t count;
};

/*
 * Maps what it can find into this process, for a child to inherit. @name is as for execvp(), in
 * @directory unless that is NULL. Nothing of the program is run.
 */
void preview_map(struct preview *preview, const char *name, const char *directory);

/* Unmaps them from this process. They are still known by their addresses. */
void preview_unmap(const struct preview *preview);

bool preview_has(const struct preview *preview, uint64_t address);

#endif
