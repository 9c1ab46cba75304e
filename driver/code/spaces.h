/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The address spaces that a collection follows, each with its current code map. The hooks on
 * mappings, fork and exit keep them up to date, and a stack walk looks one up by its id. A
 * collection has them only if it records stacks and may read files.
 *
 * Locking: spaces->tables.lock serialises all changes, and these functions take it themselves. An
 * interrupt looks spaces up through RCU. Having interrupts off is a read-side critical section, so
 * a space, its map, and that map's files and tables stay valid until the interrupt returns.
 */
#ifndef SAMPDRV_SPACES_H
#define SAMPDRV_SPACES_H

#include <linux/mm_types.h>
#include <linux/sched.h>

#include "driver/code/code_map.h"

#define SAMPDRV_SPACE_BITS 12

/*
 * No tracepoint reports the end of an address space, so this lasts until its process exits or maps
 * code in another one, as after an exec.
 */
struct sampdrv_space {
	struct hlist_node by_id;
	u64 id;
	struct sampdrv_code_map __rcu *map; /* or NULL */
	struct hlist_node by_process;
	pid_t process; /* its global id */
	u64 last_copy_time; /* of its latest mapping with SAMPDRV_MAPPING_MAYBE_COPY */
	struct rcu_head rcu;
};

struct sampdrv_spaces {
	DECLARE_HASHTABLE(by_id, SAMPDRV_SPACE_BITS);
	DECLARE_HASHTABLE(by_process, SAMPDRV_SPACE_BITS);
	unsigned int count;
	struct sampdrv_map_pool pool;
	struct sampdrv_tables tables;
};

/*
 * The id that samples and records carry. x86 numbers each mm for its TLB handling and never reuses
 * a number, which keeps exec, vfork and reused pids apart. Any context.
 */
static __always_inline u64 sampdrv_address_space_id(const struct mm_struct *mm)
{
	return mm ? mm->context.ctx_id : 0;
}

/* Returns NULL if there is no memory. @table_memory bounds all unwind tables together. */
struct sampdrv_spaces *sampdrv_spaces_create(size_t table_memory);

/* Accepts NULL. No hook or interrupt may be using @spaces any more. Sleeps. */
void sampdrv_spaces_destroy(struct sampdrv_spaces *spaces);

/*
 * Notes @mapping, which is in @mm. The caller holds the mmap lock of @mm, which is or was @task's.
 * This and the next two run in task context, and do not sleep.
 */
void sampdrv_spaces_map(struct sampdrv_spaces *spaces, struct task_struct *task,
			const struct mm_struct *mm, const struct sampdrv_mapping *mapping);
void sampdrv_spaces_fork(struct sampdrv_spaces *spaces, struct task_struct *parent,
			 struct task_struct *child);
void sampdrv_spaces_exit(struct sampdrv_spaces *spaces, struct task_struct *task);

/* Carries out SAMPDRV_IDENTIFY_CODE. Process context. */
int sampdrv_spaces_identify(struct sampdrv_spaces *spaces, const struct sampdrv_code *code);

/* For an interrupt. Returns the map of an address space, or NULL if nothing is known of it. */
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
