/* SPDX-License-Identifier: GPL-2.0-only */
/* The source files that a page holds: those that its frames name, and that the user offered. */
#ifndef VIEWER_SOURCES_H
#define VIEWER_SOURCES_H

#include "naming/source_folders.h"
#include "viewer/stacks.h"

#define VIEWER_MAX_SOURCE_BYTES (32 << 20)

/*
 * Writes the object "sources", with a member for each file under the number of its path among the
 * texts. A member has the "path" that was read, when it was "modified" and its "lines", or else a
 * "problem". It is "rebuilt" if two results have different builds of its code.
 */
void viewer_sources_to_json(const struct viewer_stacks *stacks,
			    const struct source_folders *folders, struct json *json);

#endif
