// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/tasks.h"

#include <string.h>

#include "procfs/proc.h"
#include "sampler/perf/proc.h"

/* A thread can be sampled for a moment after its exit record. */
#define EXIT_GRACE SECOND

void perf_tasks_yield(struct perf_tasks *tasks, uint16_t type, const struct perf_task *task,
		      const struct perf_task *parent)
{
	bool has_space = type != SAMPDRV_RECORD_RENAME && type != SAMPDRV_RECORD_EXIT;
	struct sampdrv_task record = {
		.header = { .type = type, .size = sizeof(record) },
		.time = tasks->time,
		.address_space = has_space ? task->address_space : 0,
		.parent_address_space = parent ? parent->address_space : 0,
		.cgroup = task->cgroup,
		.pid = task->pid,
		.tid = task->tid,
		.inner_pid = task->inner_pid,
		.inner_tid = task->inner_tid,
		.parent_pid = parent ? parent->pid : 0,
		.parent_tid = parent ? parent->tid : 0,
	};

	if (type == SAMPDRV_RECORD_EXEC)
		record.parent_tid = task->tid;
	memcpy(record.name, task->name, sizeof(record.name));
	tasks->sink->sideband(tasks->sink, &record.header);
}

struct perf_task *perf_tasks_add(struct perf_tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct perf_task *task = xcalloc(1, sizeof(*task));

	*task = (struct perf_task){ .pid = pid, .tid = tid, .inner_pid = pid, .inner_tid = tid };
	free(map_put(&tasks->by_tid, tid, task));
	return task;
}

/* The address space that one of @tids is known to have, or 0. */
static uint64_t known_space(const struct perf_tasks *tasks, const struct proc_ids *tids)
{
	vector_for_each(tid, tids) {
		const struct perf_task *task = map_get(&tasks->by_tid, *tid);

		if (task && !task->exit_time && task->pid == tids->items[0] && task->address_space)
			return task->address_space;
	}
	return 0;
}

static uint64_t yield_cgroup(struct perf_tasks *tasks, const struct perf_task *task, uint64_t id)
{
	struct sampdrv_cgroup model = { .time = tasks->time, .id = id, .pid = task->pid };

	return perf_cgroups_yield_thread(tasks->cgroups, model, task->tid, tasks->sink);
}

void perf_tasks_move(struct perf_tasks *tasks, struct perf_task *task, uint64_t cgroup)
{
	task->cgroup = cgroup;
	yield_cgroup(tasks, task, cgroup);
}

/* Takes a new *@space if it is 0 and one is needed. Returns the task if it has memory to list. */
static const struct perf_task *list_thread(struct perf_tasks *tasks, uint32_t tid, uint64_t *space)
{
	struct proc_task found;
	struct perf_task *task;

	if (!proc_read_task(tid, &found))
		return NULL;
	task = perf_tasks_find(tasks, found.pid, tid);
	if (!task || (task->exit_time && found.has_memory))
		task = perf_tasks_add(tasks, found.pid, tid);
	if (found.has_memory && !*space)
		*space = ++tasks->last_address_space;
	task->address_space = found.has_memory ? *space : task->address_space;
	task->inner_pid = found.inner_pid;
	task->inner_tid = found.inner_tid;
	task->cgroup = yield_cgroup(tasks, task, 0);
	proc_read_name(tid, task->name);
	perf_tasks_yield(tasks, SAMPDRV_RECORD_TASK, task, NULL);
	return found.has_memory ? task : NULL;
}

static void list_process(struct perf_tasks *tasks, uint32_t pid)
{
	AUTO_FREE struct proc_ids tids = proc_threads(pid);
	uint64_t space = known_space(tasks, &tids);
	bool mapped = false;

	vector_for_each(tid, &tids) {
		const struct perf_task *task = list_thread(tasks, *tid, &space);
		struct sampdrv_mapping model;

		if (!task || mapped)
			continue;
		model = perf_tasks_mapping_in(tasks, task);
		proc_yield_mappings(&model, tasks->sink);
		mapped = true;
	}
}

struct perf_task *perf_tasks_discover(struct perf_tasks *tasks, uint32_t pid, uint32_t tid)
{
	const struct perf_task *leader = perf_tasks_find(tasks, pid, pid);
	uint64_t space = leader ? leader->address_space : 0;
	struct perf_task *task;

	if (space)
		list_thread(tasks, tid, &space);
	else
		list_process(tasks, pid);
	task = perf_tasks_find(tasks, pid, tid);
	if (task)
		return task;
	task = perf_tasks_add(tasks, pid, tid);
	leader = perf_tasks_find(tasks, pid, pid);
	task->address_space = (leader ? leader->address_space : 0) ?: ++tasks->last_address_space;
	return task;
}

/* Marks the threads whose exit was missed. */
static void find_missed_exits(struct perf_tasks *tasks)
{
	map_for_each(slot, &tasks->by_tid) {
		struct perf_task *task = slot->value;
		struct proc_task found;

		if (!task->exit_time &&
		    !(proc_read_task(task->tid, &found) && found.pid == task->pid))
			task->exit_time = tasks->time;
	}
}

void perf_tasks_list(struct perf_tasks *tasks)
{
	AUTO_FREE struct proc_ids all = proc_processes();

	find_missed_exits(tasks);
	vector_for_each(pid, &all)
		if (!tasks->is_narrow || family_has(&tasks->family, *pid))
			list_process(tasks, *pid);
}

void perf_tasks_forget(struct perf_tasks *tasks)
{
	map_for_each_safe(slot, &tasks->by_tid) {
		const struct perf_task *task = slot->value;

		if (task->exit_time && task->exit_time + EXIT_GRACE < tasks->time)
			free(map_remove(&tasks->by_tid, slot->key));
	}
}

void perf_tasks_deinit(struct perf_tasks *tasks)
{
	map_free_values(&tasks->by_tid);
	family_deinit(&tasks->family);
	vector_deinit(&tasks->started);
	vector_deinit(&tasks->detached);
}
