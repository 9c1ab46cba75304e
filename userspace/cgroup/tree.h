/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The cgroup hierarchy that has the perf_event controller, of either version, as far as this
 * process can see it. Paths start at the hierarchy's root, unless the tree is `is_relative`.
 */
#ifndef CGROUP_TREE_H
#define CGROUP_TREE_H

#include <sys/stat.h>

#include "base/vector.h"

struct cgroup_tree {
	const char *controller;
	char *root; /* the directory that has /proc, which is "" for this system */
	char *mount; /* or NULL */
	char *mount_path; /* of the cgroup that is mounted there */
	char *namespace_path; /* of this process's cgroup namespace; "" for the root */
	bool version_1;
	bool is_relative; /* paths start at a cgroup namespace's root, and where that lies is hidden */
};

void cgroup_tree_init(struct cgroup_tree *tree, const char *root);

/* Likewise, but the hierarchy that has @controller. */
void cgroup_tree_init_for(struct cgroup_tree *tree, const char *root, const char *controller);
void cgroup_tree_deinit(struct cgroup_tree *tree);

/* The host's root directory, which a container that shares its pids may be able to reach. */
NEVER_NULL const char *cgroup_host_root(void);

/* The path of a task's cgroup, to be freed; or NULL. It starts with "/.." if outside the tree. */
char *cgroup_tree_path_of(const struct cgroup_tree *tree, pid_t tid);

/* Where the cgroup's directory would be, to be freed; or NULL if that is out of sight. */
char *cgroup_tree_directory(const struct cgroup_tree *tree, const char *path);

/* The cgroup's id, or 0 if it is absent or out of sight. */
uint64_t cgroup_tree_id(const struct cgroup_tree *tree, const char *path);

/* The path that a user means by @text, which may be a cgroup's directory. */
NEVER_NULL char *cgroup_tree_parse(const struct cgroup_tree *tree, const char *text);

/* Appends the paths of the cgroups directly below @path. */
void cgroup_tree_children(const struct cgroup_tree *tree, const char *path, struct strings *paths);

/* Appends @path and those below it, level by level and up to @limit, but none inside a container. */
void cgroup_tree_walk(const struct cgroup_tree *tree, const char *path, size_t limit,
		      struct strings *paths);

/* The text of the cgroup's file @name, to be freed; or NULL. */
char *cgroup_tree_read(const struct cgroup_tree *tree, const char *path, const char *name);

/*
 * The number that such a text starts with, and that on its line of @key. They give 0 for NULL, and
 * for "max" and "-1", which mean no limit.
 */
uint64_t cgroup_number(const char *text);
uint64_t cgroup_field(const char *text, const char *key);

#endif
