// SPDX-License-Identifier: GPL-2.0-only
#include "base/map.h"

static size_t home_of(const struct map *map, uint64_t key)
{
	return (key * 0x9e3779b97f4a7c15) >> (__builtin_clzl(map->capacity) + 1);
}

/* The slot that holds @key, or the free one where it belongs. */
static struct map_slot *find(const struct map *map, uint64_t key)
{
	size_t index = home_of(map, key);

	while (map->slots[index].value && map->slots[index].key != key)
		index = (index + 1) & (map->capacity - 1);
	return &map->slots[index];
}

static void grow(struct map *map)
{
	struct map old = *map;

	map->capacity = old.capacity ? old.capacity * 2 : 16;
	map->slots = xcalloc(map->capacity, sizeof(*map->slots));
	map_for_each(slot, &old)
		*find(map, slot->key) = *slot;
	free(old.slots);
}

void *map_get(const struct map *map, uint64_t key)
{
	return map->count ? find(map, key)->value : NULL;
}

void *map_put(struct map *map, uint64_t key, void *value)
{
	struct map_slot *slot;
	void *replaced;

	if (map->count >= map->capacity / 2)
		grow(map);
	slot = find(map, key);
	replaced = slot->value;
	map->count += !replaced;
	*slot = (struct map_slot){ key, value };
	return replaced;
}

void *map_obtain(struct map *map, uint64_t key, size_t size, size_t limit)
{
	void *value = map_get(map, key);

	if (!value && map->count < limit)
		map_put(map, key, value = xcalloc(1, size));
	return value;
}

void *map_remove(struct map *map, uint64_t key)
{
	void *removed = map_get(map, key);
	size_t mask = map->capacity - 1, hole;

	if (!removed)
		return NULL;
	/* Move back every later entry that the hole would cut off from its home. */
	hole = find(map, key) - map->slots;
	for (size_t i = (hole + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
		if (((i - home_of(map, map->slots[i].key)) & mask) >= ((i - hole) & mask)) {
			map->slots[hole] = map->slots[i];
			hole = i;
		}
	}
	map->slots[hole].value = NULL;
	map->count--;
	return removed;
}

struct map_slot *map_next(const struct map *map, struct map_slot *slot)
{
	for (size_t i = slot ? slot - map->slots + 1 : 0; i < map->capacity; i++)
		if (map->slots[i].value)
			return &map->slots[i];
	return NULL;
}

struct map_slot *map_free_slot(const struct map *map)
{
	struct map_slot *slot = map->slots;

	while (slot && slot->value)
		slot++;
	return slot;
}

/*
 * A removal moves only the entries between it and the next free slot. A walk backwards from a free
 * slot has visited those already.
 */
struct map_slot *map_previous(const struct map *map, struct map_slot *slot,
			      const struct map_slot *end)
{
	while (slot) {
		slot = slot == map->slots ? &map->slots[map->capacity - 1] : slot - 1;
		if (slot == end || slot->value)
			break;
	}
	return slot == end ? NULL : slot;
}

void map_deinit(struct map *map)
{
	free(map->slots);
	*map = (struct map){};
}

void map_free_values(struct map *map)
{
	map_for_each(slot, map)
		free(slot->value);
	map_deinit(map);
}
