/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A binary min-heap, with which both samplers merge their rings in order of time. Each item points
 * to the field of a ring that has the time of its next record. A zeroed heap is empty.
 */
#ifndef SAMPLER_HEAP_H
#define SAMPLER_HEAP_H

#include "base/vector.h"

NAMED_VECTOR(time_heap, uint64_t *);

/* Restores the order after the time at @index has grown. */
static inline void time_heap_sift(struct time_heap *heap, size_t index)
{
	uint64_t **items = heap->items, *sinking = items[index];

	for (size_t child; (child = 2 * index + 1) < heap->count; index = child) {
		if (child + 1 < heap->count && *items[child + 1] < *items[child])
			child++;
		if (*sinking <= *items[child])
			break;
		items[index] = items[child];
	}
	items[index] = sinking;
}

/* Orders items that were pushed in any order. */
static inline void time_heap_build(struct time_heap *heap)
{
	for (size_t i = heap->count / 2; i--;)
		time_heap_sift(heap, i);
}

#endif
