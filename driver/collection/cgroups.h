/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The cgroups that a collection has as targets. They are given by path, because a container that
 * restarts gets a new cgroup at the same path. An NMI cannot compare paths, so each target also has
 * the id of the cgroup that was last seen there. That id is brought up to date whenever a task
 * enters a cgroup, which is before the cgroup can have a sample. No reference to a cgroup is held.
 *
 * Targets are only ever added, under a mutex. Readers take no lock: a slot is complete before
 * `count` includes it, and afterwards only its id changes, in a single store.
 */
#ifndef SAMPDRV_CGROUPS_H
#define SAMPDRV_CGROUPS_H

#include <linux/cgroup.h>

#include "uapi/sampdrv.h"

struct sampdrv_cgroups {
	unsigned int count; /* only grows */
	struct sampdrv_cgroup_slot {
		u64 id; /* 0 until a task has been seen there */
		int level; /* the depth of the path; 0 for the root */
		char *path;
	} slots[SAMPDRV_MAX_CGROUPS];
};

/* Creating returns NULL if there is no memory, and destroying accepts NULL. */
struct sampdrv_cgroups *sampdrv_cgroups_create(void);
void sampdrv_cgroups_destroy(struct sampdrv_cgroups *cgroups);

/*
 * Adds a target, and takes ownership of @path even on failure. The caller must then call
 * sampdrv_cgroups_notice() for the cgroups that already have tasks. May sleep.
 */
int sampdrv_cgroups_add(struct sampdrv_cgroups *cgroups, char *path);

/*
 * Writes the path of @cgroup, and returns @buffer. A path that is too long is cut, and its start
 * still tells whose it is. Task context; does not sleep.
 */
const char *sampdrv_cgroup_path(struct cgroup *cgroup, char buffer[PATH_MAX]);

/*
 * Reports that a task is in @cgroup, whose path is @path. Each target that it is in or below learns
 * its id. Does not sleep.
 */
void sampdrv_cgroups_notice(struct sampdrv_cgroups *cgroups, struct cgroup *cgroup,
			    const char *path);

/* Whether @cgroup is a target or lies below one. Safe in an NMI. */
bool sampdrv_cgroups_contain(const struct sampdrv_cgroups *cgroups, struct cgroup *cgroup);

#endif
