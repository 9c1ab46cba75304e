/* SPDX-License-Identifier: GPL-2.0-only */
/* Watching the CPU quotas that the targets are under, and recording how they throttle them. */
#ifndef CPUTIME_QUOTAS_H
#define CPUTIME_QUOTAS_H

#include "cgroup/cpu_quota.h"
#include "cgroup/cpu_usage.h"
#include "container/containers.h"
#include "result/writer.h"
#include "target/targets.h"

struct watched_quota {
	char *path;
	struct cpu_quota limit;
	struct cpu_throttling last;
	uint32_t segment; /* the last that tells of it */
	bool current; /* the last survey found it */
};

struct quotas {
	const struct containers *containers;
	const struct targets *targets;
	struct cpu_trees trees;
	struct strings cgroups; /* the selected ones, and the containers below them */
	VECTOR(struct watched_quota) watched;
	size_t selected_count; /* as of the last survey */
	uint64_t survey_time;
};

/* Throttling counts from here on. A zeroed one needs only quotas_deinit(). */
void quotas_init(struct quotas *quotas, const struct containers *containers,
		 const struct targets *targets);
void quotas_deinit(struct quotas *quotas);

/* Adds what has happened since the last call to @writer, unless that is NULL. */
void quotas_record(struct quotas *quotas, struct result_writer *writer, uint64_t time);

/* What the cgroup at @path in the containers' tree has used. False if it is gone or out of sight. */
bool quotas_read_usage(const struct quotas *quotas, const char *path, struct cpu_usage *usage);

#endif
