// SPDX-License-Identifier: GPL-2.0-only
#include "driver/tracking/list.h"

#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "driver/code/spaces.h"
#include "driver/tracking/describe.h"

#define MAX_BATCH_SIZE SZ_32K

static_assert(sizeof(struct sampdrv_cgroup) + PATH_MAX + sizeof(struct sampdrv_task) <=
	      SAMPDRV_MAX_SIDEBAND_SIZE);

static void list_task(const struct sampdrv_scope *scope, struct task_struct *task,
		      struct sampdrv_list *request, void *buffer, u64 *last_cgroup)
{
	struct sampdrv_cgroup *cgroup = buffer + request->used;
	struct sampdrv_task *record;
	struct sampdrv_ids ids;

	if (!task || task->exit_state || !sampdrv_scope_tracks(scope, task, &ids))
		return;
	if (sampdrv_describe_cgroup(scope, cgroup, task, ids.pid, last_cgroup))
		request->used += cgroup->header.size;

	record = buffer + request->used;
	request->used += sizeof(*record);
	/* Exit and exec change task->mm under this lock, before they put the old one. */
	task_lock(task);
	sampdrv_describe_task(scope, record, SAMPDRV_RECORD_TASK, task, ids);
	if (!(task->flags & PF_KTHREAD))
		record->address_space = sampdrv_address_space_id(task->mm);
	task_unlock(task);
}

int sampdrv_list_tasks(const struct sampdrv_scope *scope, struct sampdrv_list *request,
		       void *buffer, u32 capacity)
{
	u64 last_cgroup = 0;

	while (request->cursor < PID_MAX_LIMIT &&
	       capacity - request->used >= SAMPDRV_MAX_SIDEBAND_SIZE) {
		rcu_read_lock();
		list_task(scope, sampdrv_scope_next_task(scope, &request->cursor), request, buffer,
			  &last_cgroup);
		rcu_read_unlock();
		cond_resched();
	}
	return 0;
}

/* A thread whose mappings are being listed, with references to it and to its address space. */
struct listed_thread {
	struct task_struct *task;
	struct mm_struct *mm;
	struct sampdrv_ids ids;
};

static bool get_thread(const struct sampdrv_scope *scope, u32 tid, struct listed_thread *thread)
{
	rcu_read_lock();
	thread->task = sampdrv_scope_find_task(scope, tid);
	thread->mm = NULL;
	if (thread->task && sampdrv_scope_tracks(scope, thread->task, &thread->ids))
		thread->mm = get_task_mm(thread->task);
	if (thread->mm)
		get_task_struct(thread->task);
	rcu_read_unlock();
	return thread->mm;
}

static void list_address_space(const struct sampdrv_scope *scope,
			       const struct listed_thread *thread, struct sampdrv_list *request,
			       void *buffer, u32 capacity)
{
	while (capacity - request->used >= SAMPDRV_MAX_SIDEBAND_SIZE) {
		struct vm_area_struct *vma = find_vma(thread->mm, request->cursor);
		struct sampdrv_mapping *record = buffer + request->used;

		if (!vma)
			break;
		request->cursor = vma->vm_end;
		if (vma->vm_flags & VM_EXEC) {
			sampdrv_describe_mapping(scope, record, thread->task, vma, thread->ids);
			request->used += record->header.size;
		}
		cond_resched();
	}
}

int sampdrv_list_mappings(const struct sampdrv_scope *scope, struct sampdrv_list *request,
			  void *buffer, u32 capacity)
{
	struct listed_thread thread;
	int error = -EAGAIN;

	if (!get_thread(scope, request->tid, &thread))
		return -ESRCH;
	/*
	 * The lock's holder may be waiting for a filesystem that will never answer, so user space
	 * is told to try again.
	 */
	if (mmap_read_trylock(thread.mm)) {
		list_address_space(scope, &thread, request, buffer, capacity);
		mmap_read_unlock(thread.mm);
		error = 0;
	}
	/*
	 * If the task has exited meanwhile, this is the last reference, and tearing the address
	 * space down could wait for a filesystem too.
	 */
	mmput_async(thread.mm);
	put_task_struct(thread.task);
	return error;
}

int sampdrv_list(const struct sampdrv_scope *scope, struct sampdrv_list *request,
		 sampdrv_lister *lister)
{
	u32 capacity = min_t(u32, request->capacity, MAX_BATCH_SIZE);
	void *buffer;
	int error;

	if (capacity < SAMPDRV_MAX_SIDEBAND_SIZE)
		return -EINVAL;
	buffer = kvmalloc(capacity, GFP_KERNEL);
	if (!buffer)
		return -ENOMEM;
	request->used = 0;
	error = lister(scope, request, buffer, capacity);
	if (!error && copy_to_user(u64_to_user_ptr(request->buffer), buffer, request->used))
		error = -EFAULT;
	kvfree(buffer);
	return error;
}
