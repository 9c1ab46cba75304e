/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A sampler is a source of samples: the driver in one of its three modes (driver/), or the kernel's
 * perf (perf/). Every kind yields the records of uapi/sampdrv.h, so all that follows is written
 * once. Besides samples, those are the "sideband": the forks, execs, exits, mappings and cgroups
 * that explain them.
 *
 * Its life is open, list, start, drain again and again, stop, drain, destroy. From the start on,
 * which may itself be a pause, it can be paused and started again.
 */
#ifndef SAMPLER_SAMPLER_H
#define SAMPLER_SAMPLER_H

#include <sys/types.h>

#include "base/clock.h"
#include "events/event.h"
#include "procfs/cpu_mask.h"
#include "uapi/sampdrv_switch.h"

enum sampler_kind {
	SAMPLER_AUTO = 0,
	SAMPLER_PMU = SAMPDRV_SAMPLER_PMU,
	SAMPLER_SHARED = SAMPDRV_SAMPLER_SHARED,
	SAMPLER_TIMER = SAMPDRV_SAMPLER_TIMER,
	SAMPLER_DRIVERLESS,
};

enum switch_detail {
	SWITCHES_NONE,
	SWITCHES_PLAIN,
	SWITCHES_WITH_STACKS, /* only if the samples have stacks too */
};

/* Outlives the sampler. With no pids, and not by cgroup, it asks for the whole system. */
struct sampler_request {
	const struct events *events;
	const pid_t *pids; /* processes, with their threads */
	size_t pid_count;
	bool without_children; /* otherwise those that they start later are sampled too */
	bool by_cgroup; /* sample only the cgroups given to add_cgroup(), and the pids */
	bool stacks;
	enum switch_detail switches;
	size_t table_memory; /* for the driver's unwind tables, in bytes */
	struct cpu_mask cpus; /* the others yield only their sideband */
	size_t ring_size; /* of each sample ring: a power of two, in bytes */
	bool pauses_armed_watchdog; /* even one that is set to panic: the user named pmu */
};

/* Whether it is for some processes or cgroups, and not for the whole system. */
static inline bool request_has_targets(const struct sampler_request *request)
{
	return request->pid_count || request->by_cgroup;
}

/* The time between drains while the sampler or a feature is in a hurry. */
#define SAMPLER_FAST_DRAIN_INTERVAL (5 * MILLISECOND)

struct tasks;

/* Where records go. They are whole and well-formed, and valid only during the call. */
struct record_sink {
	void (*sample)(struct record_sink *sink, const struct sampdrv_sample *sample, uint32_t cpu);
	void (*sideband)(struct record_sink *sink, const struct sampdrv_record *record);
	/* Those of uapi/sampdrv_switch.h, if they were asked for. */
	void (*scheduling)(struct record_sink *sink, const struct sampdrv_record *record,
			   uint32_t cpu);
	struct tasks *tasks; /* what it has made of the sideband so far; or NULL */
	void *scheduling_state; /* for whoever has set scheduling() */
};

/* Yields the @size bytes of @record and then @path, cut to fit and padded as the driver does. */
void sink_yield_with_path(const struct sampdrv_record *record, size_t size, const char *path,
			  struct record_sink *sink);

/* What a sampler's events count, whichever of their samples it then keeps. */
enum sampler_reach {
	REACH_CPUS, /* all that the CPUs do */
	REACH_CGROUPS, /* only some cgroups, for the time that read_stats() gives as enabled */
	REACH_THREADS, /* likewise some threads, each of which starts with a whole period to go */
};

struct live_walker;
struct sampler;

struct sampler_operations {
	/* Yields a task record for each target's thread, and the mappings of each address space. */
	struct error *(*list)(struct sampler *sampler, struct record_sink *sink);
	/* At any time: one more process, as if it were among the request's. It may be gone. */
	void (*add_process)(struct sampler *sampler, pid_t pid);
	/* At any time. @path is as in struct sampdrv_cgroup_target. */
	struct error *(*add_cgroup)(struct sampler *sampler, const char *path);
	/* An O_PATH descriptor of the file with a mapping record's handle, or -1. Optional. */
	int (*take_file)(struct sampler *sampler, uint32_t handle, bool keep_holding);
	/* SAMPDRV_LOAD_TABLE. Returns 0 or an errno. Optional. */
	int (*load_table)(struct sampler *sampler, struct sampdrv_table *table);
	/* SAMPDRV_IDENTIFY_CODE. Optional. */
	void (*identify_code)(struct sampler *sampler, const struct sampdrv_code *code);
	/* Has @walker finish the stacks of samples as they are taken, while that helps. Optional. */
	void (*walk_live)(struct sampler *sampler, struct live_walker *walker);
	struct error *(*start)(struct sampler *sampler);
	/* Stops the samples and the events' times. The sideband goes on. */
	void (*pause)(struct sampler *sampler);
	/* Yields what has arrived, in order of time. After stop() it leaves nothing behind. */
	void (*drain)(struct sampler *sampler, struct record_sink *sink);
	/* Gives the counters back. It may be called again. */
	void (*stop)(struct sampler *sampler);
	/* One CPU's totals, in which `stored` is what drain() has yielded. False for none. */
	bool (*read_stats)(struct sampler *sampler, uint32_t cpu, struct sampdrv_books *counts);
	void (*destroy)(struct sampler *sampler);
};

struct sampler {
	const struct sampler_operations *operations;
	int fd; /* readable when a ring wants draining; it is drained ten times a second anyway */
	uint32_t cpu_limit;
	uint64_t time; /* on the records' clock, as of the last start, pause, drain or stop */
	uint64_t gap_time; /* when it last found that it had missed some of a target's time */
	uint64_t fast_drain_until; /* until then it wants to be drained more often */
	enum sampler_reach reach;
	bool tells_final_time; /* of a process, in its EXIT record */
	bool skips_guests; /* nothing is counted while a thread runs a virtual machine */
	bool is_user_only; /* kernel mode was asked for, and is not allowed */
	uint64_t switches_lost; /* records; it may lag until the last drain */
	enum sampdrv_ending ending; /* set by drain() if something else ended the collection */
	const char *note; /* a limit of this run that every report should repeat, or NULL */
	const char *warning; /* what a drain found amiss, until the collection has noted it */
	bool paused_watchdog;
};

/* The modes in which @event is really counted: SAMPDRV_EVENT_*. */
static inline uint32_t sampler_modes(const struct sampler *sampler, const struct event *event)
{
	return sampler->is_user_only ? SAMPDRV_EVENT_USER : event->config.flags;
}

#endif
