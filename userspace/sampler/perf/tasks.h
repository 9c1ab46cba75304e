/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The threads that perf's sideband tells of. This yields that sideband as the driver would have
 * written it, and takes from /proc whatever began before the events were opened. perf has no ids
 * for address spaces, so they are made up here: one for each new process and each exec.
 */
#ifndef SAMPLER_PERF_TASKS_H
#define SAMPLER_PERF_TASKS_H

#include "base/map.h"
#include "sampler/perf/cgroups.h"
#include "target/family.h"

struct perf_task {
	uint64_t address_space; /* 0 for a kernel thread */
	uint64_t cgroup; /* as last seen */
	uint64_t exit_time; /* or 0 */
	uint32_t pid;
	uint32_t tid;
	uint32_t inner_pid;
	uint32_t inner_tid;
	uint32_t attachment; /* the highest that has reported on it */
	char name[16];
};

/* Zeroed but for `cgroups`, it is empty. */
struct perf_tasks {
	const struct perf_cgroups *cgroups;
	struct family family; /* the processes named, and their descendants */
	bool is_narrow; /* no others are of interest */
	struct proc_ids
		started; /* members that were forked or did an exec; the caller empties it */
	struct proc_ids detached; /* likewise those whose exec closed their inherited events */
	struct map by_tid;
	uint64_t last_address_space;
	struct record_sink *sink; /* set these two before each call */
	uint64_t time;
};

/* Yields the threads and mappings of all processes that are of interest. */
void perf_tasks_list(struct perf_tasks *tasks);

/* Yields what /proc has on a thread whose beginning was missed, and adds it. */
NEVER_NULL struct perf_task *perf_tasks_discover(struct perf_tasks *tasks, uint32_t pid,
						 uint32_t tid);

static inline struct perf_task *perf_tasks_find(const struct perf_tasks *tasks, uint32_t pid,
						uint32_t tid)
{
	struct perf_task *task = map_get(&tasks->by_tid, tid);

	return likely(task && task->pid == pid) ? task : NULL;
}

NEVER_NULL static inline struct perf_task *perf_tasks_get(struct perf_tasks *tasks, uint32_t pid,
							  uint32_t tid)
{
	return perf_tasks_find(tasks, pid, tid) ?: perf_tasks_discover(tasks, pid, tid);
}

/* False for the idle task, one outside this pid namespace, and one that has given up its ids. */
static inline bool perf_task_has_ids(uint32_t pid, uint32_t tid)
{
	return (int32_t)pid > 0 && (int32_t)tid > 0;
}

/* Whether a record from @attachment counts, or a later attachment reports the same. */
static inline bool perf_task_accepts(struct perf_task *task, uint32_t attachment)
{
	if (attachment < task->attachment && !task->exit_time)
		return false;
	task->attachment = attachment;
	return true;
}

/* Notes that a sample found @task in another cgroup, and yields that one. */
void perf_tasks_move(struct perf_tasks *tasks, struct perf_task *task, uint64_t cgroup);

/* Takes a sideband record that @attachment wrote, and yields its translation if it is wanted. */
void perf_tasks_read(struct perf_tasks *tasks, const struct perf_event_header *record,
		     uint32_t attachment);

/* Forgets the threads that ended so long ago that no more samples of them can come. */
void perf_tasks_forget(struct perf_tasks *tasks);
void perf_tasks_deinit(struct perf_tasks *tasks);

/* The rest is for tasks.c and sideband.c. */

/* Replaces whatever had the id before. */
NEVER_NULL struct perf_task *perf_tasks_add(struct perf_tasks *tasks, uint32_t pid, uint32_t tid);

/* Yields a struct sampdrv_task of @type. @parent is NULL but for a fork. */
void perf_tasks_yield(struct perf_tasks *tasks, uint16_t type, const struct perf_task *task,
		      const struct perf_task *parent);

/* The fields that all records of @task's mappings have in common. */
static inline struct sampdrv_mapping perf_tasks_mapping_in(const struct perf_tasks *tasks,
							   const struct perf_task *task)
{
	return (struct sampdrv_mapping){
		.time = tasks->time,
		.address_space = task->address_space,
		.pid = task->pid,
		.tid = task->tid,
	};
}

#endif
