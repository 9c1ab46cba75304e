/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kernel knows of a cgroup's CPU quota, under either version. In nanoseconds. */
#ifndef CGROUP_CPU_QUOTA_H
#define CGROUP_CPU_QUOTA_H

#include "cgroup/tree.h"

/* Under version 1 these are hierarchies of their own, and runtimes use one path in all. */
struct cpu_trees {
	struct cgroup_tree limits;
	struct cgroup_tree accounts;
};

struct cpu_quota {
	uint64_t quota; /* 0 for none */
	uint64_t period;
};

/* Since the cgroup was made. */
struct cpu_throttling {
	uint64_t periods;
	uint64_t throttled_periods;
	uint64_t throttled_time;
};

void cpu_trees_init(struct cpu_trees *trees, const char *root);
void cpu_trees_deinit(struct cpu_trees *trees);

/* The cgroup's own. */
struct cpu_quota cpu_quota_read(const struct cpu_trees *trees, const char *path);

/* The tightest of the cgroup's and its ancestors'. Shortens @path to the one that has it, or "". */
struct cpu_quota cpu_quota_find(const struct cpu_trees *trees, char *path);

/* Returns false if the cgroup is gone or out of sight. */
bool cpu_throttling_read(const struct cpu_trees *trees, const char *path,
			 struct cpu_throttling *throttling);

#endif
