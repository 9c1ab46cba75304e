/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Cgroups without the driver: their records, and sampling within them. perf's events belong to one
 * cgroup and not to a path, so a cgroup that is made anew goes unsampled until the next refresh.
 */
#ifndef SAMPLER_PERF_CGROUPS_H
#define SAMPLER_PERF_CGROUPS_H

#include "cgroup/tree.h"
#include "sampler/perf/counters.h"

struct perf_cgroup_target {
	char *path;
	uint64_t id; /* of the cgroup that was last found there, or 0 */
	uint32_t attachment; /* or 0 */
};

/* Zeroed but for the tree, it has no targets. */
struct perf_cgroups {
	struct cgroup_tree tree;
	VECTOR(struct perf_cgroup_target) targets;
};

void perf_cgroups_deinit(struct perf_cgroups *cgroups);

MUST_CHECK struct error *perf_cgroups_add(struct perf_cgroups *cgroups,
					  struct perf_counters *counters, const char *path);

/*
 * Moves the events to the cgroups that are at the targets' paths now; with @all, opens all anew.
 * Returns whether it opened any.
 */
bool perf_cgroups_refresh(struct perf_cgroups *cgroups, struct perf_counters *counters, bool all);

/* Yields @model, whose time, id and pid are set, with @path. */
void perf_cgroup_yield(const struct sampdrv_cgroup *model, const char *path,
		       struct record_sink *sink);

/*
 * Yields the cgroup that the thread @tid is in, and returns its id or 0. If @model has an id, that
 * is the one to be named, and nothing is yielded if the thread is seen to have left it.
 */
uint64_t perf_cgroups_yield_thread(const struct perf_cgroups *cgroups, struct sampdrv_cgroup model,
				   uint32_t tid, struct record_sink *sink);

#endif
