// SPDX-License-Identifier: GPL-2.0-only
#include "driver/collection/scope.h"

#include <linux/slab.h>

#include "driver/base/compat.h"
#include "driver/code/spaces.h"
#include "driver/collection/files.h"

int sampdrv_scope_init(struct sampdrv_scope *scope, struct pid_namespace *namespace,
		       const struct sampdrv_config *config)
{
	u32 flags = config->flags;

	*scope = (struct sampdrv_scope){
		.namespace = namespace,
		.has_filter = flags & (SAMPDRV_CONFIG_TARGETS | SAMPDRV_CONFIG_CGROUPS),
		.follows_children = !(flags & SAMPDRV_CONFIG_NO_CHILDREN),
		.cgroups_are_v1 = !cgroup_subsys_on_dfl(perf_event_cgrp_subsys),
	};
	if (flags & SAMPDRV_CONFIG_TARGETS) {
		scope->targets = kvzalloc(PID_MAX_LIMIT / BITS_PER_BYTE, GFP_KERNEL_ACCOUNT);
		if (!scope->targets)
			return -ENOMEM;
	}
	if (flags & SAMPDRV_CONFIG_CGROUPS) {
		scope->cgroups = sampdrv_cgroups_create();
		if (!scope->cgroups)
			return -ENOMEM;
	}
	if (flags & SAMPDRV_CONFIG_FILES) {
		scope->files = sampdrv_files_create(namespace == &init_pid_ns);
		if (!scope->files)
			return -ENOMEM;
	}
	if (scope->files && (flags & SAMPDRV_CONFIG_STACKS)) {
		scope->spaces = sampdrv_spaces_create(config->table_memory);
		if (!scope->spaces)
			return -ENOMEM;
	}
	return 0;
}

void sampdrv_scope_deinit(struct sampdrv_scope *scope)
{
	sampdrv_spaces_destroy(scope->spaces);
	sampdrv_files_destroy(scope->files);
	sampdrv_cgroups_destroy(scope->cgroups);
	kvfree(scope->targets);
}

struct task_struct *sampdrv_scope_find_task(const struct sampdrv_scope *scope, u32 tid)
{
	return pid_task(find_pid_ns(tid, scope->namespace), PIDTYPE_PID);
}

/*
 * A new process has its pid a moment before the fork hook sets its bit, and that would undo this.
 * So a caller must not name a process until the fork that made it has returned, or it has run.
 */
int sampdrv_scope_add_target(const struct sampdrv_scope *scope, u32 pid)
{
	struct task_struct *task;

	if (!scope->targets)
		return -EINVAL;
	rcu_read_lock();
	task = sampdrv_scope_find_task(scope, pid);
	if (task)
		set_bit(task->tgid, scope->targets);
	rcu_read_unlock();
	return task ? 0 : -ESRCH;
}

struct task_struct *sampdrv_scope_next_task(const struct sampdrv_scope *scope, u64 *cursor)
{
	struct pid *pid = find_ge_pid(*cursor, scope->namespace);

	*cursor = pid ? pid_nr_ns(pid, scope->namespace) + 1 : PID_MAX_LIMIT;
	return pid_task(pid, PIDTYPE_PID);
}

/* Skips the cgroup whose id is *@last_id, since neighbouring pids often share one. */
static void notice_cgroup_of(const struct sampdrv_scope *scope, struct task_struct *task,
			     char *path, u64 *last_id)
{
	struct cgroup *cgroup;

	rcu_read_lock_sched();
	cgroup = sampdrv_scope_cgroup(scope, task);
	if (cgroup_id(cgroup) != *last_id) {
		*last_id = cgroup_id(cgroup);
		sampdrv_cgroups_notice(scope->cgroups, cgroup, sampdrv_cgroup_path(cgroup, path));
	}
	rcu_read_unlock_sched();
}

/* Shows the targets each cgroup that a visible task is in. @path is a buffer of PATH_MAX bytes. */
static void notice_populated_cgroups(const struct sampdrv_scope *scope, char *path)
{
	u64 cursor = 0, last_id = 0;

	while (cursor < PID_MAX_LIMIT) {
		struct task_struct *task;

		rcu_read_lock();
		task = sampdrv_scope_next_task(scope, &cursor);
		if (task)
			notice_cgroup_of(scope, task, path, &last_id);
		rcu_read_unlock();
		cond_resched();
	}
}

int sampdrv_scope_add_cgroup(const struct sampdrv_scope *scope, const char __user *user_path)
{
	char *scratch, *path;
	int error;

	if (!scope->cgroups)
		return -EINVAL;
	scratch = kmalloc(PATH_MAX, GFP_KERNEL);
	if (!scratch)
		return -ENOMEM;
	path = strndup_user(user_path, PATH_MAX);
	error = IS_ERR(path) ? PTR_ERR(path) : sampdrv_cgroups_add(scope->cgroups, path);
	if (!error) {
		/*
		 * A task may be entering the cgroup at this moment:
		 *
		 *  this function                   the kernel, moving the task
		 *  adds the target                 sets the task's cgroup
		 *  reads each task's cgroup        calls our hook, which reads the targets
		 *
		 * If both reads overtook the writes before them, neither side would see the other,
		 * and the target would never get its id. The hook runs under rcu_read_lock(), in
		 * report(). A hook that misses the target began before this grace period, so the
		 * scan after it sees the task in its new cgroup.
		 */
		synchronize_rcu();
		notice_populated_cgroups(scope, scratch);
	}
	kfree(scratch);
	return error;
}
