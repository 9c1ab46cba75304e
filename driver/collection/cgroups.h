/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Cgroups as targets. They are given by path, because a container that restarts gets a new cgroup
 * at the old one. The NMI cannot compare paths, so each target also has the id of the cgroup last
 * seen there, which is brought up to date whenever a task enters one.
 */
#ifndef SAMPDRV_CGROUPS_H
#define SAMPDRV_CGROUPS_H

#include <linux/cgroup.h>

#include "uapi/sampdrv.h"

struct sampdrv_cgroups {
	unsigned int count; /* only grows */
	struct sampdrv_cgroup_slot {
		u64 id; /* or 0 */
		int level;
		char *path;
	} slots[SAMPDRV_MAX_CGROUPS];
};

struct sampdrv_cgroups *sampdrv_cgroups_create(void);
void sampdrv_cgroups_destroy(struct sampdrv_cgroups *cgroups);

/* Takes over @path. The caller must then show it the cgroups that tasks are already in. */
int sampdrv_cgroups_add(struct sampdrv_cgroups *cgroups, char *path);

const char *sampdrv_cgroup_path(struct cgroup *cgroup, char buffer[PATH_MAX]);

/* A task is in @cgroup, whose path this is. Does not sleep. */
void sampdrv_cgroups_notice(struct sampdrv_cgroups *cgroups, struct cgroup *cgroup,
			    const char *path);

/* Safe in an NMI. */
bool sampdrv_cgroups_contain(const struct sampdrv_cgroups *cgroups, struct cgroup *cgroup);

#endif
