/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The helper process that identifies containers. It answers questions in order. It also watches
 * for new cgroups, and looks each up at once: a short job's state is removed within milliseconds
 * of its end, which may be before the collector has heard of it.
 */
#ifndef CONTAINER_RESOLVER_WORKER_H
#define CONTAINER_RESOLVER_WORKER_H

#include <limits.h>

#include "cgroup/tree.h"
#include "container/container.h"

/* Each message ends after its path's NUL. */
struct scout_question {
	uint64_t cgroup; /* only repeated in the answer */
	uint32_t pid; /* of a task that was in it, or 0 */
	char path[PATH_MAX];
};

struct scout_report {
	uint64_t cgroup;
	bool is_answer; /* otherwise the container has just appeared */
	struct container container;
	char path[PATH_MAX];
};

/* Serves until @channel closes. The runtimes' files are under @state_root, or "" for this root. */
void scout_serve(int channel, const struct cgroup_tree *tree, const char *state_root);

#endif
