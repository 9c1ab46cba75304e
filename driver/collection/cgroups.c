// SPDX-License-Identifier: GPL-2.0-only
#include "driver/collection/cgroups.h"

#include <linux/slab.h>

static DEFINE_MUTEX(adding);

struct sampdrv_cgroups *sampdrv_cgroups_create(void)
{
	return kzalloc(sizeof(struct sampdrv_cgroups), GFP_KERNEL_ACCOUNT);
}

void sampdrv_cgroups_destroy(struct sampdrv_cgroups *cgroups)
{
	while (cgroups && cgroups->count--)
		kfree(cgroups->slots[cgroups->count].path);
	kfree(cgroups);
}

static unsigned int count_of(const struct sampdrv_cgroups *cgroups)
{
	/* Pairs with the release in append(). */
	return smp_load_acquire(&cgroups->count);
}

/* The depth of a path in the form that the kernel writes, or -EINVAL. */
static int level_of(const char *path)
{
	int level = 0;

	if (!strcmp(path, "/"))
		return 0;
	if (*path != '/')
		return -EINVAL;
	for (; *path; path++) {
		if (*path == '/' && (!path[1] || path[1] == '/'))
			return -EINVAL;
		level += *path == '/';
	}
	return level;
}

static int append(struct sampdrv_cgroups *cgroups, char *path, int level)
{
	if (cgroups->count == SAMPDRV_MAX_CGROUPS)
		return -ENOSPC;
	cgroups->slots[cgroups->count] = (struct sampdrv_cgroup_slot){ 0, level, path };
	/* Pairs with the acquire in count_of(), so that no reader sees a slot without its path. */
	smp_store_release(&cgroups->count, cgroups->count + 1);
	return 0;
}

int sampdrv_cgroups_add(struct sampdrv_cgroups *cgroups, char *path)
{
	int level = level_of(path), error = level;

	if (level >= 0) {
		mutex_lock(&adding);
		error = append(cgroups, path, level);
		mutex_unlock(&adding);
	}
	if (error)
		kfree(path);
	return error;
}

const char *sampdrv_cgroup_path(struct cgroup *cgroup, char buffer[PATH_MAX])
{
	*buffer = 0;
	cgroup_path(cgroup, buffer, PATH_MAX);
	return buffer;
}

static bool is_within(const char *path, const struct sampdrv_cgroup_slot *slot)
{
	size_t length = str_has_prefix(path, slot->path);

	return !slot->level || (length && (!path[length] || path[length] == '/'));
}

void sampdrv_cgroups_notice(struct sampdrv_cgroups *cgroups, struct cgroup *cgroup,
			    const char *path)
{
	struct sampdrv_cgroup_slot *slot, *end = cgroups->slots + count_of(cgroups);

	/*
	 * A removed cgroup must not displace its successor:
	 *
	 *  1. A container stops and its cgroup is removed, while one of its tasks is still dying.
	 *  2. It restarts in a new cgroup at the same path, and the target gets the new id.
	 *  3. A scan of the tasks finds the dying one, and comes here with the old cgroup.
	 */
	if (!(cgroup->self.flags & CSS_ONLINE))
		return;
	for (slot = cgroups->slots; slot < end; slot++) {
		struct cgroup *ancestor = cgroup_ancestor(cgroup, slot->level);

		if (ancestor && is_within(path, slot))
			WRITE_ONCE(slot->id, cgroup_id(ancestor));
	}
}

bool sampdrv_cgroups_contain(const struct sampdrv_cgroups *cgroups, struct cgroup *cgroup)
{
	const struct sampdrv_cgroup_slot *slot, *end = cgroups->slots + count_of(cgroups);

	for (slot = cgroups->slots; slot < end; slot++) {
		struct cgroup *ancestor = cgroup_ancestor(cgroup, slot->level);

		if (ancestor && cgroup_id(ancestor) == READ_ONCE(slot->id))
			return true;
	}
	return false;
}
