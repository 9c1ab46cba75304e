/* SPDX-License-Identifier: GPL-2.0-only */
/* A hash table from 64-bit keys to pointers that it does not own. A zeroed map is empty. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/memory.h"

struct map_slot {
	uint64_t key;
	void *value; /* NULL in a free slot */
};

struct map {
	struct map_slot *slots;
	size_t capacity;
	size_t count;
};

/* The map must not change during the loop. */
#define map_for_each(slot, map) \
	for (struct map_slot *slot = map_next(map, NULL); slot; slot = map_next(map, slot))

/* Likewise, but the body may remove the entry in @slot, and no other. */
#define map_for_each_safe(slot, map)                                               \
	for (struct map_slot *slot##_end = map_free_slot(map), *slot = slot##_end; \
	     (slot = map_previous(map, slot, slot##_end));)

/* Returns the value, or NULL. */
void *map_get(const struct map *map, uint64_t key);

/* Sets the value, which must not be NULL, and returns the one it replaces, or NULL. */
void *map_put(struct map *map, uint64_t key, void *value);

/*
 * Returns the value, which is made of @size zeroed bytes from malloc() if @key is new; or NULL, if
 * the map would then have more than @limit entries.
 */
void *map_obtain(struct map *map, uint64_t key, size_t size, size_t limit);

/* Returns the value. If @key is new, the last argument is evaluated and becomes its value. */
#define map_get_or_put(map, key, ...) (map_get(map, key) ?: map_put_new(map, key, __VA_ARGS__))

static inline void *map_put_new(struct map *map, uint64_t key, const void *value)
{
	map_put(map, key, (void *)value);
	return (void *)value;
}

/* Returns the value that was removed, or NULL. */
void *map_remove(struct map *map, uint64_t key);

/* For the two loops. */
struct map_slot *map_next(const struct map *map, struct map_slot *slot);
struct map_slot *map_free_slot(const struct map *map);
struct map_slot *map_previous(const struct map *map, struct map_slot *slot,
			      const struct map_slot *end);

void map_deinit(struct map *map);

/* Like map_deinit(), for a map whose values came from malloc() and are held nowhere else. */
void map_free_values(struct map *map);

#endif
