/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Watches the targets' CPU use for spikes, for -trigger. It reads the CPU time that the kernel
 * charges and not the samples, so it works with any events. Each thing that is watched has a gauge:
 * each selected cgroup, each container in one, and the target processes that share a quota. With no
 * targets, the gauge is the machine's.
 */
#ifndef FLIGHT_TRIGGER_H
#define FLIGHT_TRIGGER_H

#include "cputime/quotas.h"
#include "flight/spike.h"
#include "process/tasks.h"
#include "procfs/cpu_mask.h"

enum gauge_kind {
	GAUGE_MACHINE,
	GAUGE_CGROUP,
	GAUGE_PROCESSES,
};

struct gauge {
	enum gauge_kind kind;
	char *path; /* the cgroup; for processes, the one that has their quota, or "" */
	struct cpu_quota limit;
	double cpus; /* what the share is of */
	uint64_t usage;
	bool current; /* the last look found it */
	struct spike spike;
};

struct trigger {
	struct spike_rule rule;
	const struct quotas *quotas;
	const struct cpu_mask *cpus;
	const struct tasks *tasks; /* if they are only the target processes and their children */
	VECTOR(struct gauge) gauges;
	uint64_t look_time;
};

/* Fails if the plan has a trigger, and there is nothing whose CPU time can be read. */
MUST_CHECK struct error *trigger_init(struct trigger *trigger,
				      const struct feature_context *context);
void trigger_deinit(struct trigger *trigger);

/* Takes readings if they are due. Returns the gauge of a new spike, until the next call; or NULL. */
const struct gauge *trigger_look(struct trigger *trigger, uint64_t time);

/* Forgets the readings, as for a pause. */
void trigger_reset(struct trigger *trigger);

/* Such as "api above 90% of its quota of 0.5 CPUs for 10 s", to be freed. */
NEVER_NULL char *trigger_describe(const struct trigger *trigger, const struct gauge *gauge);

#endif
