/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A code map says which file's code is at which addresses of an address space. An interrupt cannot
 * take the mmap lock to look at VMAs, so it searches this sorted array instead.
 *
 * A map never changes once it is published. A new mapping makes a new map, and the old one is freed
 * through RCU, so a reader needs no lock and sees one consistent version. Memory is bounded. What
 * does not fit is left unknown, and stacks that lead there are copied for user space to unwind.
 *
 * Locking: changing maps and their references needs the lock of the pool's tables, and does not
 * sleep. Searching needs that lock or RCU, and is safe in an NMI.
 */
#ifndef SAMPDRV_CODE_MAP_H
#define SAMPDRV_CODE_MAP_H

#include "driver/code/tables.h"

/* What all maps of a collection share. */
struct sampdrv_map_pool {
	atomic_long_t bytes; /* atomic because RCU callbacks subtract from it, without the lock */
	struct sampdrv_tables *tables;
};

struct sampdrv_range {
	u64 start;
	u64 end;
	u64 bias; /* subtracted from an address, it gives the offset in the file */
	struct sampdrv_code_file *file; /* a reference, or NULL for generated code */
};

/* A child process shares its parent's map until one of them maps something. */
struct sampdrv_code_map {
	u64 salt; /* see struct sampdrv_walk */
	unsigned int count;
	unsigned int users; /* address spaces */
	size_t size; /* as charged to the pool */
	struct sampdrv_map_pool *pool;
	struct rcu_head rcu;
	struct sampdrv_range ranges[]; /* in order, and none overlaps another */
};

/* Returns the range that holds @address, or NULL if nothing is known of it. */
const struct sampdrv_range *sampdrv_code_map_find(const struct sampdrv_code_map *map, u64 address);

/* Whether anything is known of the addresses from @start up to @end. */
bool sampdrv_code_map_overlaps(const struct sampdrv_code_map *map, u64 start, u64 end);

/*
 * Returns a map like @map, in which @range replaces whatever it overlaps. Unless @is_known, those
 * addresses are only cleared. NULL stands for an empty map, here and in the next two functions.
 *
 * The result is @map itself if nothing changes, and otherwise has no references yet. If there is no
 * memory for a new map, it is @map where that is merely incomplete, and NULL where it would be
 * wrong.
 */
struct sampdrv_code_map *sampdrv_code_map_replace(struct sampdrv_map_pool *pool,
						  struct sampdrv_code_map *map,
						  const struct sampdrv_range *range, bool is_known);

void sampdrv_code_map_get(struct sampdrv_code_map *map);
void sampdrv_code_map_put(struct sampdrv_code_map *map);

#endif
