/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds out what this kernel's perf has and allows to this user, makes a plan from that, and builds
 * each perf_event_attr from the plan. It also explains the errors of perf_event_open().
 */
#ifndef SAMPLER_PERF_ATTRIBUTES_H
#define SAMPLER_PERF_ATTRIBUTES_H

#include <linux/perf_event.h>

#include "sampler/sampler.h"

#define PERF_RING_KINDS 3 /* samples, sideband and switches */

/* Two attachments have fixed numbers: see counters.h. */
#define PERF_GLOBAL_SIDEBAND 0
#define PERF_COMMON_CGROUP UINT32_MAX

struct perf_plan {
	const struct events *events;
	const struct cpu_mask *cpus;
	bool whole_system;
	bool by_cgroup;
	bool has_common_cgroup; /* processes are named, and this user may open events on CPUs */
	bool user_only; /* kernel mode was wanted, but is not allowed */
	bool cgroups; /* samples have a cgroup */
	bool cgroup_paths; /* the sideband tells of new cgroups */
	bool counts_lost; /* a reading has `lost` */
	bool live_registers; /* samples may have those, which a locked-down kernel refuses */
	uint64_t periods[SAMPDRV_MAX_EVENTS]; /* the true ones */
	uint32_t modes[SAMPDRV_MAX_EVENTS]; /* SAMPDRV_EVENT_* */
	bool slowed; /* the kernel's perf cannot go as fast as was asked */
	uint32_t dump_size; /* of user stacks; 0 if no stacks are wanted */
	double sample_rate; /* roughly, on a busy CPU; set with that */
	uint16_t kernel_depth; /* the longest chain */
	enum switch_detail switches; /* as far as it is allowed */
};

/* Any stack follows, and then with `cgroups` the cgroup. */
struct perf_sample {
	struct perf_event_header header;
	uint64_t id;
	uint64_t ip;
	uint32_t pid;
	uint32_t tid;
	uint64_t time;
};

/* The end of every record but a sample. */
struct perf_trailer {
	uint32_t pid; /* of the task that was running */
	uint32_t tid;
	uint64_t time;
	uint64_t id;
};

struct perf_reading {
	uint64_t count;
	uint64_t running_time;
	uint64_t lost;
};

static inline const struct perf_trailer *perf_trailer_of(const struct perf_event_header *record)
{
	return (const struct perf_trailer *)((const char *)record + record->size) - 1;
}

/* As far as the record alone tells, and without its stack. */
static inline struct sampdrv_sample perf_sample_translate(const struct perf_sample *record)
{
	bool is_kernel = (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
			 PERF_RECORD_MISC_KERNEL;

	return (struct sampdrv_sample){
		.header = { SAMPDRV_RECORD_SAMPLE, is_kernel ? SAMPDRV_SAMPLE_KERNEL : 0,
			    sizeof(struct sampdrv_sample) },
		.time = record->time,
		.ip = record->ip,
		.pid = record->pid,
		.tid = record->tid,
	};
}

static inline uint64_t perf_cgroup_of(const struct perf_sample *sample)
{
	return ((const uint64_t *)((const char *)sample + sample->header.size))[-1];
}

/* Whether the sideband is of the whole system, and the samples are not. */
static inline bool perf_has_global_sideband(const struct perf_plan *plan)
{
	return plan->by_cgroup || plan->has_common_cgroup;
}

/* A precise sample's address is older than its registers. */
static inline bool perf_has_stacks(const struct perf_plan *plan, size_t event)
{
	return plan->dump_size && !plan->events->items[event].config.precise;
}

MUST_CHECK struct error *perf_plan_init(struct perf_plan *plan,
					const struct sampler_request *request);

/* An event that counts nothing, and that anyone who may use perf may open. */
struct perf_event_attr perf_plain_attributes(const struct perf_plan *plan);

/* Reports forks, execs, mappings, renames and exits from the moment it is opened. */
struct perf_event_attr perf_sideband_attributes(const struct perf_plan *plan);

void perf_ask_for_stacks(struct perf_event_attr *attributes, const struct perf_plan *plan);

/* Samples event @index on cores of @core_type, once it is enabled. */
struct perf_event_attr perf_sampling_attributes(const struct perf_plan *plan, size_t index,
						unsigned int core_type);

/* Returns a descriptor or a negative errno. Leaves some descriptors for the rest of the program. */
int perf_open(struct perf_event_attr attributes, pid_t tid, int cpu);

/* Likewise, for the tasks in and below the cgroup whose directory is open as @cgroup. */
int perf_open_cgroup(struct perf_event_attr attributes, int cgroup, int cpu);

/* Keeps @reading as it is if there is no new one. */
void perf_read(int fd, struct perf_reading *reading);

/* Why perf_open() failed with @code for @tid, and for @event unless that is NULL. */
ERROR_MAKER struct error *perf_explain(int code, pid_t tid, const struct event *event);

#endif
