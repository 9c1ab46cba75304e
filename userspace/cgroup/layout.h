/* SPDX-License-Identifier: GPL-2.0-only */
/* What the path of a cgroup alone says about its container. Nothing here reads a file. */
#ifndef CGROUP_LAYOUT_H
#define CGROUP_LAYOUT_H

#include "base/memory.h"
#include "base/vector.h"

#define CONTAINER_ID_LENGTH 64

struct cgroup_layout {
	char id[CONTAINER_ID_LENGTH + 1]; /* empty unless the path is in a container's cgroup */
	const char *runtime; /* empty if the path does not tell */
	size_t container_length; /* how much of the path is the container's own cgroup */
	size_t pod_length; /* likewise for a Kubernetes pod, or 0 */
	uid_t user; /* in whose session it lies, or 0 */
};

/* A container can make any cgroups below its own, so the outermost one counts. */
struct cgroup_layout cgroup_layout_of(const char *path);

/* What follows @ancestor in @path, which is "" if they are equal; NULL if @path lies elsewhere. */
const char *cgroup_path_below(const char *path, const char *ancestor);

/* Whether @path is one of @ancestors, or lies below one. */
bool cgroup_paths_cover(const struct strings *ancestors, const char *path);

/* With one leading slash and no other that is needless. Each ".." is resolved, or stays in front. */
NEVER_NULL char *cgroup_path_normalize(const char *path);

unsigned int cgroup_path_depth(const char *path);

/* Shortens @path to its parent's. False at the root. */
bool cgroup_path_ascend(char *path);

#endif
