/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sampling named processes without the driver. An event that threads inherit starts anew in each,
 * so it misses those that run for less than a period, and the kernel closes it at an exec that
 * changes credentials. An event on a CPU has neither fault, but copies the stack of whatever runs
 * there. So the events are bound to the enclosure: the smallest cgroup that holds all targets. The
 * reader drops the samples of its other processes, and widens it when a target is found outside.
 */
#ifndef SAMPLER_PERF_ENCLOSURE_H
#define SAMPLER_PERF_ENCLOSURE_H

#include "cgroup/tree.h"
#include "sampler/perf/counters.h"

/* Zeroed but for the tree, it holds nothing. */
struct perf_enclosure {
	const struct cgroup_tree *tree;
	char *path; /* or NULL */
	bool is_whole_system;
	bool needs_attaching;
};

void perf_enclosure_deinit(struct perf_enclosure *enclosure);

/* Widens it, if need be, to where the process is now. */
void perf_enclosure_include(struct perf_enclosure *enclosure, pid_t pid);

/* Opens its events anew. Where perf cannot have the cgroup, it becomes the whole system. */
MUST_CHECK struct error *perf_enclosure_attach(struct perf_enclosure *enclosure,
					       struct perf_counters *counters);

#endif
