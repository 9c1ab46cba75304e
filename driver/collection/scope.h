/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The scope of a collection: which tasks it sees, and under which ids. A task is visible if it is
 * in the pid namespace of whoever opened the device. Its samples are kept if, besides, there is no
 * filter, or its process is a target, or it is in a target cgroup. The scope also owns what is
 * gathered about those tasks: their held files and their address spaces.
 *
 * The inline functions take no lock, and are safe in an NMI. Those that look at a cgroup need
 * preemption off, which keeps the task's css_set alive through RCU.
 */
#ifndef SAMPDRV_SCOPE_H
#define SAMPDRV_SCOPE_H

#include <linux/pid_namespace.h>
#include <linux/sched.h>

#include "driver/collection/cgroups.h"

/*
 * The structure is constant after initialisation, so it may be copied. What it points to changes.
 */
struct sampdrv_scope {
	struct pid_namespace *namespace;
	/*
	 * A bit for each global process id, or NULL. Exit does not clear a bit, since samples of
	 * the task's last work may follow. Each fork sets or clears the child's bit before the
	 * child first runs, so a reused id does not inherit it.
	 */
	unsigned long *targets;
	struct sampdrv_cgroups *cgroups; /* or NULL */
	struct sampdrv_files *files; /* or NULL */
	struct sampdrv_spaces *spaces; /* or NULL */
	bool has_filter; /* it has targets or cgroups */
	bool follows_children;
	bool cgroups_are_v1;
};

/* A task's ids in the scope's pid namespace. */
struct sampdrv_ids {
	u32 pid;
	u32 tid;
};

/* The scope must be deinitialised even if this fails. Both may sleep. */
int sampdrv_scope_init(struct sampdrv_scope *scope, struct pid_namespace *namespace,
		       const struct sampdrv_config *config);
void sampdrv_scope_deinit(struct sampdrv_scope *scope);

/* Carry out SAMPDRV_ADD_TARGET and SAMPDRV_ADD_CGROUP. Process context, and no lock. */
int sampdrv_scope_add_target(const struct sampdrv_scope *scope, u32 pid);
int sampdrv_scope_add_cgroup(const struct sampdrv_scope *scope, const char __user *path);

/* Returns the thread with that id in the namespace, or NULL. The caller holds the RCU read lock. */
struct task_struct *sampdrv_scope_find_task(const struct sampdrv_scope *scope, u32 tid);

/*
 * Steps through the namespace's threads, under the RCU read lock. Returns the thread with the first
 * id from *@cursor on, or NULL if that id has none, and moves the cursor past it. After the last
 * id, the cursor is PID_MAX_LIMIT.
 */
struct task_struct *sampdrv_scope_next_task(const struct sampdrv_scope *scope, u64 *cursor);

/* Whether the task is visible, be its samples kept or not. If so, sets @ids. */
static __always_inline bool sampdrv_scope_get_ids(const struct sampdrv_scope *scope,
						  struct task_struct *task, struct sampdrv_ids *ids)
{
	if (likely(scope->namespace == &init_pid_ns)) {
		ids->pid = task->tgid;
		ids->tid = task->pid;
		return true;
	}
	ids->pid = __task_pid_nr_ns(task, PIDTYPE_TGID, scope->namespace);
	ids->tid = __task_pid_nr_ns(task, PIDTYPE_PID, scope->namespace);
	return ids->pid && ids->tid;
}

/*
 * The task's cgroup in the hierarchy that has the perf_event controller. It is valid only while
 * preemption stays off.
 */
static __always_inline struct cgroup *sampdrv_scope_cgroup(const struct sampdrv_scope *scope,
							   struct task_struct *task)
{
	struct css_set *set = rcu_dereference_sched(task->cgroups);

	return unlikely(scope->cgroups_are_v1) ? set->subsys[perf_event_cgrp_id]->cgroup :
						 set->dfl_cgrp;
}

static __always_inline u64 sampdrv_scope_cgroup_id(const struct sampdrv_scope *scope,
						   struct task_struct *task)
{
	return cgroup_id(sampdrv_scope_cgroup(scope, task));
}

static __always_inline bool sampdrv_scope_is_target(const struct sampdrv_scope *scope,
						    struct task_struct *task)
{
	return scope->targets && test_bit(task->tgid, scope->targets);
}

/*
 * Whether the sideband reports the task. If so, sets @ids. With cgroups as targets it reports all
 * visible tasks, since any of them may be moved into one.
 */
static inline bool sampdrv_scope_tracks(const struct sampdrv_scope *scope, struct task_struct *task,
					struct sampdrv_ids *ids)
{
	return (!scope->has_filter || scope->cgroups || sampdrv_scope_is_target(scope, task)) &&
	       sampdrv_scope_get_ids(scope, task, ids);
}

/* Whether the task's samples are kept. If so, sets @ids. */
static __always_inline bool sampdrv_scope_samples(const struct sampdrv_scope *scope,
						  struct task_struct *task, struct sampdrv_ids *ids)
{
	if (scope->has_filter && !sampdrv_scope_is_target(scope, task) &&
	    !(scope->cgroups &&
	      sampdrv_cgroups_contain(scope->cgroups, sampdrv_scope_cgroup(scope, task))))
		return false;
	return sampdrv_scope_get_ids(scope, task, ids);
}

#endif
