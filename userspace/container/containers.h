/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which container a cgroup is, and which cgroups a container, a pod or a path stands for. Names
 * come from the runtimes' state files, which a worker process reads. Only containers_select() and
 * containers_finish() wait for it, and neither for long.
 */
#ifndef CONTAINER_CONTAINERS_H
#define CONTAINER_CONTAINERS_H

#include "base/error.h"
#include "cgroup/tree.h"
#include "result/format.h"
#include "uapi/sampdrv.h"

enum container_selector {
	SELECT_CONTAINER, /* a name, NAMESPACE/POD/NAME, an id or the start of one */
	SELECT_POD, /* NAMESPACE/NAME, or a name that only one namespace has */
	SELECT_CGROUP,
};

struct containers;

/* For the system whose /proc, /sys, /run and /var lie under the directory @root; "" for this. */
NEVER_NULL struct containers *containers_create(const char *root);
void containers_destroy(struct containers *containers);

/* Before the collection. The error for an unknown or ambiguous name lists the candidates. */
MUST_CHECK struct error *containers_select(struct containers *containers,
					   enum container_selector selector, const char *text);

/*
 * Each path to give the sampler, once and at most SAMPDRV_MAX_CGROUPS in all; NULL when none is
 * due. Call it before the start and after every drain, which is how a name is followed. In a cgroup
 * namespace the first comes only after the sampler's threads have been listed.
 */
const char *containers_next_target(struct containers *containers);

/* The tree, and the paths in it of all that has been selected so far. */
const struct cgroup_tree *containers_tree(const struct containers *containers);
const struct strings *containers_selected(const struct containers *containers);

/* Whether the cgroup with @id lies in one of those. */
bool containers_are_selected(const struct containers *containers, uint64_t id);

/* The name of the container whose own cgroup has @path in the tree, or "". */
const char *containers_name_at(const struct containers *containers, const char *path);

/* Readable when a new container has been seen, or negative. It can change at every call. */
int containers_fd(const struct containers *containers);

/* For every cgroup record. */
void containers_learn(struct containers *containers, const struct sampdrv_cgroup *record);

/* What is known now, or NULL. This and the next are valid until another call. */
const struct result_cgroup *containers_describe(struct containers *containers, uint64_t id);

/*
 * A cgroup that has been described, and of which more has become known. Call it after every drain
 * until it returns NULL. It also forgets cgroups that are long gone.
 */
const struct result_cgroup *containers_poll(struct containers *containers);

/* Waits up to two seconds for the names of described cgroups. Poll once more after it. */
void containers_finish(struct containers *containers);

/* What the reports should say about selected containers that were missed, or NULL. */
const char *containers_note(const struct containers *containers);

#endif
