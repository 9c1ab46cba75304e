/* SPDX-License-Identifier: GPL-2.0-only */
/* The CPU time that the kernel has charged to a process or a cgroup, in nanoseconds. */
#ifndef CGROUP_CPU_USAGE_H
#define CGROUP_CPU_USAGE_H

#include "cgroup/tree.h"
#include "uapi/sampdrv.h"

/* The sum is measured, while its split is only sampled by the tick. */
struct cpu_usage {
	uint64_t user;
	uint64_t kernel;
};

/* From /proc, in steps of 10 ms. */
struct process_usage {
	struct cpu_usage own;
	struct cpu_usage children; /* those that it has waited for, with theirs */
	uint64_t guest; /* the part of its own in which it ran a virtual machine */
};

/* @modes are SAMPDRV_EVENT_*. */
static inline uint64_t cpu_usage_in(struct cpu_usage usage, uint32_t modes)
{
	return (modes & SAMPDRV_EVENT_USER ? usage.user : 0) +
	       (modes & SAMPDRV_EVENT_KERNEL ? usage.kernel : 0);
}

/* These return false if it is gone or out of sight. A zombie is not gone. */
bool cpu_usage_of_process(uint32_t pid, struct process_usage *usage);
bool cpu_usage_of_cgroup(const struct cgroup_tree *tree, const char *path, struct cpu_usage *usage);

/* Likewise the process's own time in both modes: exact, far cheaper, and open to any user. */
bool cpu_clock_of_process(uint32_t pid, uint64_t *time);

#endif
