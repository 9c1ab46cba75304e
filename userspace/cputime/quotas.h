/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The feature that finds the CPU quotas of the targets' cgroups and of their ancestors, and records
 * at each save how much they have throttled since the last.
 */
#ifndef CPUTIME_QUOTAS_H
#define CPUTIME_QUOTAS_H

#include "cgroup/cpu_quota.h"
#include "cgroup/cpu_usage.h"
#include "record/feature.h"

struct watched_quota {
	char *path;
	struct cpu_quota limit;
	struct cpu_throttling last;
	uint32_t segment; /* the last that tells of it */
	bool current; /* the last survey found it */
};

struct quotas {
	const struct feature_context *context;
	const struct containers *containers;
	const struct targets *targets;
	struct cpu_trees trees;
	struct strings cgroups; /* the selected ones, and the containers below them */
	VECTOR(struct watched_quota) watched;
	size_t selected_count; /* as of the last survey */
	uint64_t survey_time;
};

/* It takes part in every collection. Its state is a struct quotas, which other features may read. */
extern const struct feature quotas_feature;

/* What the cgroup at @path in the containers' tree has used. False if it is gone or out of sight. */
bool quotas_read_usage(const struct quotas *quotas, const char *path, struct cpu_usage *usage);

#endif
