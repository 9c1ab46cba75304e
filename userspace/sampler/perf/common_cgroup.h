/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sampling named processes without the driver. An event that threads inherit starts anew in each,
 * so it misses those that run for less than a period, and the kernel closes it at an exec that
 * changes credentials. An event on a CPU has neither fault, but copies the stack of whatever runs
 * there. So the events are opened on each CPU for the targets' common cgroup, the smallest that
 * holds them all. Samples of its other processes are dropped, and it is widened when a target is
 * found outside.
 */
#ifndef SAMPLER_PERF_COMMON_CGROUP_H
#define SAMPLER_PERF_COMMON_CGROUP_H

#include "cgroup/tree.h"
#include "sampler/perf/counters.h"

/* Zeroed but for the tree, it holds nothing. */
struct perf_common_cgroup {
	const struct cgroup_tree *tree;
	char *path; /* or NULL; the owner frees it */
	bool is_whole_system;
	bool needs_attaching;
};

/* Widens it, if need be, to where the process is now. */
void perf_common_cgroup_include(struct perf_common_cgroup *common_cgroup, pid_t pid);

/* Opens its events anew. Where perf cannot have the cgroup, it becomes the whole system. */
MUST_CHECK struct error *perf_common_cgroup_attach(struct perf_common_cgroup *common_cgroup,
						   struct perf_counters *counters);

#endif
