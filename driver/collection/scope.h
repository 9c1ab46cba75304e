/* SPDX-License-Identifier: GPL-2.0-only */
/* Which tasks a collection sees, and by what numbers. The inline parts are safe in an NMI. */
#ifndef SAMPDRV_SCOPE_H
#define SAMPDRV_SCOPE_H

#include <linux/pid_namespace.h>
#include <linux/sched.h>

#include "driver/collection/cgroups.h"

/* It does not change, so it may be copied; what it points to does. */
struct sampdrv_scope {
	struct pid_namespace *namespace;
	/*
	 * A bit for each global process id, or NULL. Each fork sets or clears the child's, so a bit
	 * outlives its process only until the id is used again.
	 */
	unsigned long *targets;
	struct sampdrv_cgroups *cgroups; /* or NULL */
	struct sampdrv_files *files; /* or NULL */
	struct sampdrv_spaces *spaces; /* or NULL */
	bool has_filter; /* it has targets or cgroups */
	bool follows_children;
	bool cgroups_are_v1;
};

struct sampdrv_ids {
	u32 pid;
	u32 tid;
};

/* A scope is to be deinitialised after a failure too. */
int sampdrv_scope_init(struct sampdrv_scope *scope, struct pid_namespace *namespace,
		       const struct sampdrv_config *config);
void sampdrv_scope_deinit(struct sampdrv_scope *scope);

int sampdrv_scope_add_target(const struct sampdrv_scope *scope, u32 pid);
int sampdrv_scope_add_cgroup(const struct sampdrv_scope *scope, const char __user *path);

struct task_struct *sampdrv_scope_find_task(const struct sampdrv_scope *scope, u32 tid);

struct task_struct *sampdrv_scope_next_task(const struct sampdrv_scope *scope, u64 *cursor);

/* Sets @ids if the task is in the namespace, whether or not it is wanted. */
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

/* Preemption must be off, for as long as the cgroup is used. */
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

/* Whether the sideband tells of the task. If so, sets @ids. */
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
