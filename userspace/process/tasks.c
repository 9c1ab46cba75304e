// SPDX-License-Identifier: GPL-2.0-only
#include "process/tasks.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "base/clock.h"

/* A task runs on for a moment after its exit record, and maps files before its exec record. */
#define GRACE (3 * SECOND)
#define LARGE_SPACE 1024 /* mappings */
#define MAX_BULK (1 << 22)

void tasks_init(struct tasks *tasks)
{
	*tasks = (struct tasks){ .vdso = module_create(RESULT_MODULE_VDSO, "[vdso]") };
}

static void destroy_thread(struct tasks *tasks, struct thread *thread)
{
	struct process *process = thread ? thread->process : NULL;

	if (process && !--process->thread_count) {
		if (map_get(&tasks->processes, process->pid) == process)
			map_remove(&tasks->processes, process->pid);
		free(process);
	}
	free(thread);
}

void tasks_deinit(struct tasks *tasks)
{
	vector_deinit(&tasks->sampled);
	map_for_each(slot, &tasks->threads)
		destroy_thread(tasks, slot->value);
	map_for_each(slot, &tasks->spaces)
		space_put(slot->value);
	map_deinit(&tasks->threads);
	map_deinit(&tasks->processes);
	map_deinit(&tasks->spaces);
	modules_deinit(&tasks->modules);
	module_put(tasks->vdso);
}

static struct process *add_process(struct tasks *tasks, uint32_t pid)
{
	struct process *process = xcalloc(1, sizeof(*process));

	process->pid = process->inner_pid = pid;
	snprintf(process->name, sizeof(process->name), "%s", pid ? "[unknown]" : "swapper");
	map_put(&tasks->processes, pid, process);
	return process;
}

/* Replaces any earlier holder of the id. */
static struct thread *add_thread(struct tasks *tasks, struct process *process, uint32_t tid)
{
	struct thread *thread = xcalloc(1, sizeof(*thread));

	thread->tid = thread->inner_tid = tid;
	thread->process = process;
	process->thread_count++;
	memcpy(thread->name, process->name, sizeof(thread->name));
	destroy_thread(tasks, map_put(&tasks->threads, tid, thread));
	return thread;
}

static struct process *find_process(struct tasks *tasks, uint32_t pid)
{
	return map_get(&tasks->processes, pid) ?: add_process(tasks, pid);
}

struct thread *tasks_thread(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct thread *thread = map_get(&tasks->threads, tid);

	if (thread && thread->process->pid == pid)
		return thread;
	return add_thread(tasks, find_process(tasks, pid), tid);
}

static size_t bulk_of(const struct space *space)
{
	return space->mappings.count > LARGE_SPACE ? space->mappings.count : 0;
}

/* A fork is cheap for a process however much it has unmapped, and here all of that is copied. */
static const struct space *find_original(struct tasks *tasks, uint64_t parent)
{
	const struct space *original = parent ? map_get(&tasks->spaces, parent) : NULL;

	if (!original || !bulk_of(original))
		return original;
	if (tasks->bulk + bulk_of(original) > MAX_BULK) {
		tasks->is_crowded = true;
		return NULL;
	}
	tasks->bulk += bulk_of(original);
	return original;
}

static struct space *find_space(struct tasks *tasks, uint64_t id, uint64_t parent, uint64_t time)
{
	struct space *space = map_get(&tasks->spaces, id);

	if (!space) {
		const struct space *original = find_original(tasks, parent);

		space = space_create(id, original);
		if (original)
			space_inherit(space, original, time);
		space->version = ++tasks->last_version;
		map_put(&tasks->spaces, id, space);
	}
	space->last_used = time;
	return space;
}

struct space *tasks_space(struct tasks *tasks, uint64_t id, uint64_t time)
{
	return find_space(tasks, id, 0, time);
}

static void describe(struct tasks *tasks, struct thread *thread, const struct sampdrv_task *record)
{
	struct process *process = thread->process;

	memcpy(thread->name, record->name, TASK_NAME_SIZE);
	thread->inner_tid = record->inner_tid ?: thread->inner_tid;
	thread->segment = 0;
	process->inner_pid = record->inner_pid ?: process->inner_pid;
	process->cgroup = record->cgroup ?: process->cgroup;
	thread->told_cgroup = record->cgroup ?: thread->told_cgroup;
	if (record->header.type == SAMPDRV_RECORD_EXEC)
		*thread->given_name = 0;
	if (record->tid == record->pid) {
		memcpy(process->name, record->name, TASK_NAME_SIZE);
		process->renamings++;
	}
	if (record->address_space)
		thread->space = find_space(tasks, record->address_space,
					   record->parent_address_space, record->time);
}

static void apply_fork(struct tasks *tasks, const struct sampdrv_task *record)
{
	struct process *process = record->tid == record->pid ? add_process(tasks, record->pid) :
							       find_process(tasks, record->pid);

	describe(tasks, add_thread(tasks, process, record->tid), record);
}

/* Also for an exec: a thread that does one takes the place of the main thread, which has exited. */
static void apply_presence(struct tasks *tasks, const struct sampdrv_task *record)
{
	struct thread *thread = tasks_thread(tasks, record->pid, record->tid);

	thread->exit_time = 0;
	describe(tasks, thread, record);
	if (record->header.type == SAMPDRV_RECORD_EXEC && record->parent_tid &&
	    record->parent_tid != record->tid)
		destroy_thread(tasks, map_remove(&tasks->threads, record->parent_tid));
}

static void apply_exit(struct tasks *tasks, const struct sampdrv_task *record)
{
	struct thread *thread = map_get(&tasks->threads, record->tid);

	if (thread)
		thread->exit_time = record->time;
}

void tasks_map(struct tasks *tasks, struct space *space, struct mapping mapping)
{
	tasks->is_crowded |= !space_map(space, mapping);
	space->version = ++tasks->last_version;
}

void tasks_unmap(struct tasks *tasks, struct space *space, uint64_t start, uint64_t end)
{
	space_unmap(space, start, end);
	space->version = ++tasks->last_version;
}

static void apply_mapping(struct tasks *tasks, const struct sampdrv_mapping *record)
{
	struct space *space = tasks_space(tasks, record->address_space, record->time);
	struct mapping mapping = { .start = record->start, .end = record->end };

	space->map_time = record->time;
	if (record->header.flags & SAMPDRV_MAPPING_FILE) {
		mapping.module = modules_find_file(&tasks->modules, record);
		mapping.bias = record->start - record->file_offset;
		space->load_time = record->time;
	} else if (record->header.flags & SAMPDRV_MAPPING_VDSO) {
		/* A 32-bit program's vDSO is another one, of which this process has no copy. */
		mapping.module = record->end > UINT32_MAX ?
					 module_get(tasks->vdso) :
					 module_create(RESULT_MODULE_ANONYMOUS, "[vdso32]");
		mapping.bias = record->end > UINT32_MAX ? record->start : 0;
	}
	if (record->header.flags & SAMPDRV_MAPPING_MAYBE_COPY) {
		mapping.memory = module_create(RESULT_MODULE_ANONYMOUS, "");
		mapping.memory->origin = xmemdup(record, sizeof(*record));
		mapping.is_unverified = true;
	}
	tasks_map(tasks, space, mapping);
}

void tasks_apply(struct tasks *tasks, const struct sampdrv_record *record)
{
	const struct sampdrv_task *task = (const void *)record;

	switch (record->type) {
	case SAMPDRV_RECORD_MAPPING:
		apply_mapping(tasks, (const void *)record);
		break;
	case SAMPDRV_RECORD_FORK:
		apply_fork(tasks, task);
		break;
	case SAMPDRV_RECORD_TASK:
	case SAMPDRV_RECORD_EXEC:
		apply_presence(tasks, task);
		break;
	case SAMPDRV_RECORD_RENAME:
		describe(tasks, tasks_thread(tasks, task->pid, task->tid), task);
		break;
	case SAMPDRV_RECORD_EXIT:
		apply_exit(tasks, task);
		break;
	default:
		break;
	}
}

void tasks_notice_exits(struct tasks *tasks, uint64_t time)
{
	map_for_each(slot, &tasks->threads) {
		struct thread *thread = slot->value;

		if (thread->tid && !thread->exit_time && kill((pid_t)thread->tid, 0) &&
		    errno == ESRCH)
			thread->exit_time = time;
	}
}

void tasks_sweep(struct tasks *tasks, uint64_t time)
{
	map_for_each_safe(slot, &tasks->threads) {
		struct thread *thread = slot->value;

		if (thread->exit_time && thread->exit_time + GRACE < time)
			destroy_thread(tasks, map_remove(&tasks->threads, slot->key));
		else if (thread->space)
			thread->space->last_used = time;
	}
	tasks->bulk = 0;
	map_for_each_safe(slot, &tasks->spaces) {
		const struct space *space = slot->value;

		if (space->last_used + GRACE < time)
			space_put(map_remove(&tasks->spaces, slot->key));
		else
			tasks->bulk += bulk_of(space);
	}
	modules_sweep(&tasks->modules);
}
