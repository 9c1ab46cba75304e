/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns the containers, pods and cgroups that the user asked for into cgroup paths, and follows a
 * name when its container restarts. It reads nothing but the cgroup tree.
 */
#ifndef CONTAINER_SELECTION_H
#define CONTAINER_SELECTION_H

#include "base/error.h"
#include "cgroup/tree.h"
#include "container/container.h"

struct running_container {
	char *path; /* of its own cgroup */
	struct container container;
};

/* Zeroed, it is empty. */
struct selection {
	VECTOR(struct running_container) running; /* what names are chosen from */
	VECTOR(struct container) followed; /* one without a name stands for its whole pod */
	struct strings paths; /* none twice, and at most SAMPDRV_MAX_CGROUPS */
	struct strings given_paths; /* those that were asked for as paths */
	bool overflowed; /* a path had to be left out */
};

void selection_deinit(struct selection *selection);

/* Makes the container whose cgroup is @path a candidate for selection by name. */
void selection_offer(struct selection *selection, const char *path,
		     const struct container *container);
MUST_CHECK struct error *selection_add_container(struct selection *selection, const char *text);
MUST_CHECK struct error *selection_add_pod(struct selection *selection, const char *text);
MUST_CHECK struct error *selection_add_cgroup(struct selection *selection,
					      const struct cgroup_tree *tree, const char *text);

/* Adds the container that @path lies in, if it has taken over a selected name. */
void selection_follow(struct selection *selection, const char *path,
		      const struct container *container);

#endif
