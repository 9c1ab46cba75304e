/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Building the records of tasks, mappings and cgroups, for the sideband and for lists alike. None
 * of this sleeps or enters a filesystem. A record with a path needs room for
 * SAMPDRV_MAX_SIDEBAND_SIZE bytes, and its header says how many were used.
 */
#ifndef SAMPDRV_DESCRIBE_H
#define SAMPDRV_DESCRIBE_H

#include "driver/collection/scope.h"
#include "uapi/sampdrv.h"

/* Sets every field but those of address spaces and parents, which are zero. Preemption is off. */
void sampdrv_describe_task(const struct sampdrv_scope *scope, struct sampdrv_task *record,
			   enum sampdrv_record_type type, struct task_struct *task,
			   struct sampdrv_ids ids);

/* Under the mmap lock. Also holds the file and notes the range, if the scope does such things. */
void sampdrv_describe_mapping(const struct sampdrv_scope *scope, struct sampdrv_mapping *record,
			      struct task_struct *task, struct vm_area_struct *vma,
			      struct sampdrv_ids ids);

/*
 * Describes the task's cgroup and shows it to the scope's targets, unless its id is *@last_id.
 * Returns whether it did, and sets that id.
 */
bool sampdrv_describe_cgroup(const struct sampdrv_scope *scope, struct sampdrv_cgroup *record,
			     struct task_struct *task, u32 pid, u64 *last_id);

#endif
