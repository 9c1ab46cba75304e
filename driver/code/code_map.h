/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_CODE_MAP_H
#define SAMPDRV_CODE_MAP_H

#include "driver/code/tables.h"

struct sampdrv_map_pool {
	atomic_long_t bytes;
	struct sampdrv_tables *tables;
};

struct sampdrv_range {
	u64 start;
	u64 end;
	u64 bias; /* an address less this is an offset in the file */
	struct sampdrv_code_file *file; /* NULL for generated code */
};

/* It never changes, so a child shares its parent's until one of them maps something. */
struct sampdrv_code_map {
	u64 salt; /* see struct sampdrv_walk */
	unsigned int count;
	unsigned int users;
	size_t size;
	struct sampdrv_map_pool *pool;
	struct rcu_head rcu;
	struct sampdrv_range ranges[]; /* in order, and none overlaps another */
};

const struct sampdrv_range *sampdrv_code_map_find(const struct sampdrv_code_map *map, u64 address);

bool sampdrv_code_map_overlaps(const struct sampdrv_code_map *map, u64 start, u64 end);

struct sampdrv_code_map *sampdrv_code_map_replace(struct sampdrv_map_pool *pool,
						  struct sampdrv_code_map *map,
						  const struct sampdrv_range *range, bool is_known);

void sampdrv_code_map_get(struct sampdrv_code_map *map);
void sampdrv_code_map_put(struct sampdrv_code_map *map);

#endif
