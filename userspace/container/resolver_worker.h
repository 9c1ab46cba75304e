/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The worker process of the container resolver. It answers the collector's questions in order. It
 * also watches for new cgroups, and looks each up at once, because
 * a short job's state is removed within milliseconds of its end, which may be before the collector
 * has heard of it.
 */
#ifndef CONTAINER_RESOLVER_WORKER_H
#define CONTAINER_RESOLVER_WORKER_H

#include <limits.h>

#include "cgroup/tree.h"
#include "container/container.h"

/* Each message ends after its path's NUL. */
struct resolver_question {
	uint64_t cgroup; /* only repeated in the answer */
	uint32_t pid; /* of a thread that was in it, or 0 */
	char path[PATH_MAX];
};

struct resolver_report {
	uint64_t cgroup;
	bool is_answer; /* otherwise the container has just appeared */
	struct container container;
	char path[PATH_MAX];
};

/* Serves until @channel closes. The runtimes' files are under @state_root, or "" for this root. */
void resolver_serve(int channel, const struct cgroup_tree *tree, const char *state_root);

#endif
