// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/tasks.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "base/clock.h"
#include "procfs/proc.h"
#include "sampler/perf/proc.h"

#define AFTERLIFE SECOND

struct fork_record {
	struct perf_event_header header;
	uint32_t pid;
	uint32_t parent_pid;
	uint32_t tid;
	uint32_t parent_tid;
};

struct name_record {
	struct perf_event_header header;
	uint32_t pid;
	uint32_t tid;
	char name[];
};

struct mapping_record {
	struct perf_event_header header;
	uint32_t pid;
	uint32_t tid;
	uint64_t start;
	uint64_t length;
	uint64_t file_offset;
	uint32_t major;
	uint32_t minor;
	uint64_t inode;
	uint64_t generation;
	uint32_t protection;
	uint32_t flags;
	char path[];
};

struct cgroup_record {
	struct perf_event_header header;
	uint64_t id;
	char path[];
};

static void yield_task(struct perf_tasks *tasks, uint16_t type, const struct perf_task *task,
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

static struct perf_task *find(const struct perf_tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct perf_task *task = map_get(&tasks->by_tid, tid);

	return task && task->pid == pid ? task : NULL;
}

/* Replaces whatever had the id before. */
static struct perf_task *add(struct perf_tasks *tasks, uint32_t pid, uint32_t tid)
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
	task = find(tasks, found.pid, tid);
	if (!task || (task->exit_time && found.has_memory))
		task = add(tasks, found.pid, tid);
	if (found.has_memory && !*space)
		*space = ++tasks->last_address_space;
	task->address_space = found.has_memory ? *space : task->address_space;
	task->inner_pid = found.inner_pid;
	task->inner_tid = found.inner_tid;
	task->cgroup = yield_cgroup(tasks, task, 0);
	proc_read_name(tid, task->name);
	yield_task(tasks, SAMPDRV_RECORD_TASK, task, NULL);
	return found.has_memory ? task : NULL;
}

static struct sampdrv_mapping mapping_in(const struct perf_tasks *tasks,
					 const struct perf_task *task)
{
	return (struct sampdrv_mapping){
		.time = tasks->time,
		.address_space = task->address_space,
		.pid = task->pid,
		.tid = task->tid,
	};
}

static void list_process(struct perf_tasks *tasks, uint32_t pid)
{
	CLEANUP(proc_ids_deinit) struct proc_ids tids = proc_threads(pid);
	uint64_t space = known_space(tasks, &tids);
	bool mapped = false;

	vector_for_each(tid, &tids) {
		const struct perf_task *task = list_thread(tasks, *tid, &space);
		struct sampdrv_mapping model;

		if (!task || mapped)
			continue;
		model = mapping_in(tasks, task);
		proc_yield_mappings(&model, tasks->sink);
		mapped = true;
	}
}

struct perf_task *perf_tasks_discover(struct perf_tasks *tasks, uint32_t pid, uint32_t tid)
{
	const struct perf_task *leader = find(tasks, pid, pid);
	uint64_t space = leader ? leader->address_space : 0;
	struct perf_task *task;

	if (space)
		list_thread(tasks, tid, &space);
	else
		list_process(tasks, pid);
	task = find(tasks, pid, tid);
	if (task)
		return task;
	task = add(tasks, pid, tid);
	leader = find(tasks, pid, pid);
	task->address_space = (leader ? leader->address_space : 0) ?: ++tasks->last_address_space;
	return task;
}

/* Marks the threads whose exit was missed. */
static void take_roll_call(struct perf_tasks *tasks)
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
	CLEANUP(proc_ids_deinit) struct proc_ids all = proc_processes();

	take_roll_call(tasks);
	vector_for_each(pid, &all)
		if (!tasks->is_narrow || family_has(&tasks->family, *pid))
			list_process(tasks, *pid);
}

/* A thread outside any inner namespace has no other ids. A process may begin such a namespace. */
static void find_inner_ids(struct perf_task *task, const struct perf_task *parent)
{
	bool nested = parent->inner_pid != parent->pid, thread = task->pid == parent->pid;
	struct proc_task found;

	if (thread && !nested)
		return;
	if (proc_read_task(task->tid, &found) && found.pid == task->pid) {
		task->inner_pid = found.inner_pid;
		task->inner_tid = found.inner_tid;
	} else if (nested) {
		task->inner_pid = thread ? parent->inner_pid : 0;
		task->inner_tid = 0;
	}
}

static void read_fork(struct perf_tasks *tasks, const struct fork_record *record)
{
	struct perf_task parent, *task;

	if (!perf_task_has_ids(record->pid, record->tid))
		return;
	if (!perf_task_has_ids(record->parent_pid, record->parent_tid)) {
		free(map_remove(&tasks->by_tid, record->tid));
		perf_tasks_discover(tasks, record->pid, record->tid);
		return;
	}
	parent = *perf_tasks_get(tasks, record->parent_pid, record->parent_tid);
	task = add(tasks, record->pid, record->tid);
	task->address_space = parent.address_space;
	if (task->pid != parent.pid && parent.address_space)
		task->address_space = ++tasks->last_address_space;
	task->cgroup = parent.cgroup;
	task->attachment = parent.attachment;
	memcpy(task->name, parent.name, sizeof(task->name));
	find_inner_ids(task, &parent);
	yield_task(tasks, SAMPDRV_RECORD_FORK, task, &parent);
	if (task->pid != parent.pid && family_has(&tasks->family, task->pid))
		vector_push(&tasks->started, task->pid);
}

static void read_exit(struct perf_tasks *tasks, const struct fork_record *record)
{
	struct perf_task *task = find(tasks, record->pid, record->tid);

	if (!task || task->exit_time)
		return;
	task->exit_time = tasks->time;
	yield_task(tasks, SAMPDRV_RECORD_EXIT, task, NULL);
}

static void read_name(struct perf_tasks *tasks, const struct name_record *record)
{
	bool exec = record->header.misc & PERF_RECORD_MISC_COMM_EXEC;
	struct perf_task *task;

	if (!perf_task_has_ids(record->pid, record->tid))
		return;
	task = perf_tasks_get(tasks, record->pid, record->tid);
	strncpy(task->name, record->name, sizeof(task->name) - 1);
	if (exec) {
		task->address_space = ++tasks->last_address_space;
		if (family_has(&tasks->family, task->pid)) {
			vector_push(&tasks->started, task->pid);
			if (task->exit_time)
				vector_push(&tasks->detached, task->pid);
		}
		/*
		 * Any thread may exec. It takes the id of the main one, which was seen to exit. perf
		 * also reports an exit where an exec changes credentials.
		 */
		task->exit_time = 0;
	}
	yield_task(tasks, exec ? SAMPDRV_RECORD_EXEC : SAMPDRV_RECORD_RENAME, task, NULL);
}

static void read_mapping(struct perf_tasks *tasks, const struct mapping_record *record)
{
	struct proc_mapping mapping = { .start = record->start,
					.end = record->start + record->length,
					.offset = record->file_offset,
					.inode = record->inode,
					.device = makedev(record->major, record->minor),
					.is_shared = record->flags & MAP_SHARED,
					.path = record->path };
	struct sampdrv_mapping model;

	if (!perf_task_has_ids(record->pid, record->tid))
		return;
	model = mapping_in(tasks, perf_tasks_get(tasks, record->pid, record->tid));
	model.generation = record->generation;
	proc_yield_mapping(&model, &mapping, NULL, tasks->sink);
}

static void read_cgroup(struct perf_tasks *tasks, const struct cgroup_record *record)
{
	perf_cgroup_yield(&(struct sampdrv_cgroup){ .time = tasks->time, .id = record->id },
			  record->path, tasks->sink);
}

/* Keeps the family up to date. Every record of a task starts with its process, as a fork's does. */
static bool is_of_interest(struct perf_tasks *tasks, const struct perf_event_header *header,
			   uint32_t attachment)
{
	const struct fork_record *record = (const void *)header;
	bool is_inherited = attachment != PERF_LOOKOUT;

	if (header->type == PERF_RECORD_FORK && record->pid == record->tid)
		family_notice_fork(&tasks->family, record->parent_pid, record->pid);
	return !tasks->is_narrow || header->type == PERF_RECORD_CGROUP ||
	       (is_inherited && tasks->family.follows_children) ||
	       family_has(&tasks->family, record->pid);
}

void perf_tasks_read(struct perf_tasks *tasks, const struct perf_event_header *record,
		     uint32_t attachment)
{
	const struct perf_trailer *trailer = perf_trailer_of(record);
	struct perf_task *running = find(tasks, trailer->pid, trailer->tid);

	if (running && attachment != PERF_LOOKOUT && !perf_task_accepts(running, attachment))
		return;
	if (!is_of_interest(tasks, record, attachment))
		return;
	if (record->type == PERF_RECORD_FORK)
		read_fork(tasks, (const struct fork_record *)record);
	else if (record->type == PERF_RECORD_EXIT)
		read_exit(tasks, (const struct fork_record *)record);
	else if (record->type == PERF_RECORD_COMM)
		read_name(tasks, (const struct name_record *)record);
	else if (record->type == PERF_RECORD_MMAP2)
		read_mapping(tasks, (const struct mapping_record *)record);
	else if (record->type == PERF_RECORD_CGROUP)
		read_cgroup(tasks, (const struct cgroup_record *)record);
}

void perf_tasks_forget(struct perf_tasks *tasks)
{
	map_for_each_safe(slot, &tasks->by_tid) {
		const struct perf_task *task = slot->value;

		if (task->exit_time && task->exit_time + AFTERLIFE < tasks->time)
			free(map_remove(&tasks->by_tid, slot->key));
	}
}

void perf_tasks_deinit(struct perf_tasks *tasks)
{
	map_free_values(&tasks->by_tid);
	family_deinit(&tasks->family);
	proc_ids_deinit(&tasks->started);
	proc_ids_deinit(&tasks->detached);
}
