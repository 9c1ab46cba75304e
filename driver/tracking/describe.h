/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Building the records of tasks, mappings and cgroups, for the sideband and for lists alike. A
 * record with a path needs room for SAMPDRV_MAX_SIDEBAND_SIZE bytes, and its header says how many
 * were used.
 *
 * Context: a task, which may be in a tracepoint or a probe. Nothing here sleeps or waits for a
 * filesystem.
 */
#ifndef SAMPDRV_DESCRIBE_H
#define SAMPDRV_DESCRIBE_H

#include "driver/collection/scope.h"
#include "uapi/sampdrv.h"

/*
 * Fills in @record, with zeros for the address spaces, the parent and the CPU time. The caller has
 * preemption off.
 */
void sampdrv_describe_task(const struct sampdrv_scope *scope, struct sampdrv_task *record,
			   enum sampdrv_record_type type, struct task_struct *task,
			   struct sampdrv_ids ids);

/*
 * Fills in @record for an executable @vma, whose mmap lock the caller holds. If the scope holds
 * files, this holds the VMA's, and if it has address spaces, this adds the mapping to its own.
 */
void sampdrv_describe_mapping(const struct sampdrv_scope *scope, struct sampdrv_mapping *record,
			      struct task_struct *task, struct vm_area_struct *vma,
			      struct sampdrv_ids ids);

/*
 * Fills in @record for the task's cgroup, and lets the scope's target cgroups learn of it. Does
 * nothing if the cgroup's id is *@last_id. Returns whether it filled in the record, and then sets
 * *@last_id.
 */
bool sampdrv_describe_cgroup(const struct sampdrv_scope *scope, struct sampdrv_cgroup *record,
			     struct task_struct *task, u32 pid, u64 *last_id);

#endif
