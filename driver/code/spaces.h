/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where each address space has which file's code, for an interrupt, which cannot look at VMAs.
 * Memory is bounded. What does not fit is left unknown, never wrong, and stacks there are copied.
 */
#ifndef SAMPDRV_SPACES_H
#define SAMPDRV_SPACES_H

#include <linux/mm_types.h>
#include <linux/sched.h>

#include "driver/code/code_map.h"

#define SAMPDRV_SPACE_BITS 12

/* Nothing reports the end of an address space, so it lasts until its process exits or execs. */
struct sampdrv_space {
	struct hlist_node by_id;
	u64 id;
	struct sampdrv_code_map __rcu *map; /* or NULL */
	struct hlist_node by_process;
	pid_t process;
	u64 last_copy_time; /* of its latest mapping with SAMPDRV_MAPPING_MAYBE_COPY */
	struct rcu_head rcu;
};

/* Changed under the tables' lock. */
struct sampdrv_spaces {
	DECLARE_HASHTABLE(by_id, SAMPDRV_SPACE_BITS);
	DECLARE_HASHTABLE(by_process, SAMPDRV_SPACE_BITS);
	unsigned int count;
	struct sampdrv_map_pool pool;
	struct sampdrv_tables tables;
};

static __always_inline u64 sampdrv_address_space_id(const struct mm_struct *mm)
{
	return mm ? mm->context.ctx_id : 0;
}

struct sampdrv_spaces *sampdrv_spaces_create(size_t table_memory);

/* Accepts NULL. Nothing may be using it any more. */
void sampdrv_spaces_destroy(struct sampdrv_spaces *spaces);

/* These do not sleep. A mapping is in @mm, which is or was @task's, and is locked. */
void sampdrv_spaces_map(struct sampdrv_spaces *spaces, struct task_struct *task,
			const struct mm_struct *mm, const struct sampdrv_mapping *mapping);
void sampdrv_spaces_fork(struct sampdrv_spaces *spaces, struct task_struct *parent,
			 struct task_struct *child);
void sampdrv_spaces_exit(struct sampdrv_spaces *spaces, struct task_struct *task);

/* SAMPDRV_IDENTIFY_CODE. */
int sampdrv_spaces_identify(struct sampdrv_spaces *spaces, const struct sampdrv_code *code);

/* For an interrupt. Returns NULL if nothing is known. */
static __always_inline const struct sampdrv_code_map *
sampdrv_spaces_find(const struct sampdrv_spaces *spaces, u64 id)
{
	const struct sampdrv_space *space;

	hash_for_each_possible_rcu_notrace(spaces->by_id, space, by_id, id) {
		if (space->id == id)
			return rcu_dereference_sched(space->map);
	}
	return NULL;
}

#endif
