// SPDX-License-Identifier: GPL-2.0-only
#include "driver/code/code_map.h"

#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#define MAX_RANGES 1020 /* which fill 32 KiB */
#define ORDINARY_RANGES 64
#define MAX_MAP_BYTES SZ_32M

static const struct sampdrv_code_map empty_map;

/* The index of the first range that ends after @address. */
static unsigned int first_after(const struct sampdrv_code_map *map, u64 address)
{
	unsigned int low = 0, high = map->count;

	while (low < high) {
		unsigned int middle = (low + high) / 2;

		if (map->ranges[middle].end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

const struct sampdrv_range *sampdrv_code_map_find(const struct sampdrv_code_map *map, u64 address)
{
	unsigned int index = first_after(map, address);

	if (index == map->count || map->ranges[index].start > address)
		return NULL;
	return &map->ranges[index];
}

bool sampdrv_code_map_overlaps(const struct sampdrv_code_map *map, u64 start, u64 end)
{
	unsigned int next = first_after(map, start);

	return next < map->count && map->ranges[next].start < end;
}

static struct sampdrv_code_map *allocate_map(struct sampdrv_map_pool *pool, unsigned int capacity)
{
	/*
	 * Old maps count until RCU has freed them. A process that keeps changing a large map may
	 * fill only half of the budget, which leaves room for ordinary ones.
	 */
	long budget = capacity > ORDINARY_RANGES ? MAX_MAP_BYTES / 2 : MAX_MAP_BYTES;
	struct sampdrv_code_map *map;

	if (capacity > MAX_RANGES || atomic_long_read(&pool->bytes) > budget)
		return NULL;
	map = kmalloc(struct_size(map, ranges, capacity), GFP_NOWAIT | __GFP_NOWARN);
	if (!map)
		return NULL;
	*map = (struct sampdrv_code_map){ .salt = get_random_u64(),
					  .size = struct_size(map, ranges, capacity),
					  .pool = pool };
	atomic_long_add(map->size, &pool->bytes);
	return map;
}

static void free_map(struct rcu_head *rcu)
{
	struct sampdrv_code_map *map = container_of(rcu, struct sampdrv_code_map, rcu);

	atomic_long_sub(map->size, &map->pool->bytes);
	kfree(map);
}

void sampdrv_code_map_get(struct sampdrv_code_map *map)
{
	if (map)
		map->users++;
}

void sampdrv_code_map_put(struct sampdrv_code_map *map)
{
	unsigned int i;

	if (!map || --map->users)
		return;
	for (i = 0; i < map->count; i++) {
		if (map->ranges[i].file)
			sampdrv_tables_put_file(map->pool->tables, map->ranges[i].file);
	}
	call_rcu(&map->rcu, free_map);
}

static bool is_same_code(const struct sampdrv_range *a, const struct sampdrv_range *b)
{
	return a->file == b->file && a->bias == b->bias;
}

/* Appends the part of @range between @start and @end, if there is any. */
static void append(struct sampdrv_code_map *map, const struct sampdrv_range *range, u64 start,
		   u64 end)
{
	struct sampdrv_range *next = &map->ranges[map->count];

	start = max(start, range->start);
	end = min(end, range->end);
	if (start >= end)
		return;
	if (map->count && next[-1].end == start && is_same_code(next - 1, range)) {
		next[-1].end = end;
		return;
	}
	*next = (struct sampdrv_range){ start, end, range->bias, range->file };
	map->count++;
	if (range->file)
		range->file->users++;
}

/* Whether @map has other code than @range at any of its addresses. */
static bool contradicts(const struct sampdrv_code_map *map, const struct sampdrv_range *range)
{
	unsigned int i;

	for (i = first_after(map, range->start);
	     i < map->count && map->ranges[i].start < range->end; i++) {
		if (!is_same_code(&map->ranges[i], range))
			return true;
	}
	return false;
}

struct sampdrv_code_map *sampdrv_code_map_replace(struct sampdrv_map_pool *pool,
						  struct sampdrv_code_map *map,
						  const struct sampdrv_range *range, bool is_known)
{
	const struct sampdrv_code_map *old = map ?: &empty_map;
	const struct sampdrv_range *existing = sampdrv_code_map_find(old, range->start);
	struct sampdrv_code_map *new;
	unsigned int i;

	/* A JIT compiler makes the same pages executable again and again. */
	if (is_known && existing && existing->end >= range->end && is_same_code(existing, range))
		return map;
	new = allocate_map(pool, old->count + 2);
	if (!new)
		return is_known && !contradicts(old, range) ? map : NULL;
	for (i = 0; i < old->count && old->ranges[i].start < range->start; i++)
		append(new, &old->ranges[i], 0, range->start);
	if (is_known)
		append(new, range, 0, U64_MAX);
	for (i = first_after(old, range->end); i < old->count; i++)
		append(new, &old->ranges[i], range->end, U64_MAX);
	return new;
}
