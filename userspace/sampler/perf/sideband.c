// SPDX-License-Identifier: GPL-2.0-only
/* Translating perf's records of forks, execs, exits, mappings and cgroups, for tasks.h. */
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "sampler/perf/proc.h"
#include "sampler/perf/tasks.h"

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
	task = perf_tasks_add(tasks, record->pid, record->tid);
	task->address_space = parent.address_space;
	if (task->pid != parent.pid && parent.address_space)
		task->address_space = ++tasks->last_address_space;
	task->cgroup = parent.cgroup;
	task->attachment = parent.attachment;
	memcpy(task->name, parent.name, sizeof(task->name));
	find_inner_ids(task, &parent);
	perf_tasks_yield(tasks, SAMPDRV_RECORD_FORK, task, &parent);
	if (task->pid != parent.pid && family_has(&tasks->family, task->pid))
		vector_push(&tasks->started, task->pid);
}

static void read_exit(struct perf_tasks *tasks, const struct fork_record *record)
{
	struct perf_task *task = perf_tasks_find(tasks, record->pid, record->tid);

	if (!task || task->exit_time)
		return;
	task->exit_time = tasks->time;
	perf_tasks_yield(tasks, SAMPDRV_RECORD_EXIT, task, NULL);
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
	perf_tasks_yield(tasks, exec ? SAMPDRV_RECORD_EXEC : SAMPDRV_RECORD_RENAME, task, NULL);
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
	model = perf_tasks_mapping_in(tasks, perf_tasks_get(tasks, record->pid, record->tid));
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
	bool is_inherited = attachment != PERF_GLOBAL_SIDEBAND;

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
	struct perf_task *running = perf_tasks_find(tasks, trailer->pid, trailer->tid);

	if (running && attachment != PERF_GLOBAL_SIDEBAND &&
	    !perf_task_accepts(running, attachment))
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
