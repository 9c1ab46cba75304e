// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/driver/rings.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE 4096

static void unmap_ring(struct ring *ring)
{
	if (!ring->records)
		return;
	munmap((void *)ring->shared_head, PAGE + ring->size);
	munmap(ring->shared_tail, PAGE);
	ring->records = NULL;
}

static int map_ring(struct ring *ring, int device, uint32_t cpu, enum sampdrv_ring_kind kind,
		    uint64_t size)
{
	void *tail = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, device,
			  (off_t)SAMPDRV_RING_TAIL(cpu, kind));
	uint8_t *data;

	if (tail == MAP_FAILED)
		return errno;
	data = mmap(NULL, PAGE + size, PROT_READ, MAP_SHARED, device,
		    (off_t)SAMPDRV_RING_DATA(cpu, kind));
	if (data == MAP_FAILED) {
		int code = errno;

		munmap(tail, PAGE);
		return code;
	}
	*ring = (struct ring){ .records = data + PAGE,
			       .size = size,
			       .shared_head = (const uint64_t *)data,
			       .shared_tail = tail,
			       .cpu = cpu,
			       .kind = kind };
	return 0;
}

int rings_map(struct rings *rings, int device, uint32_t cpu, const struct sampdrv_config *config)
{
	size_t first = (size_t)cpu * SAMPDRV_RING_KINDS;
	struct ring *set;
	int code;

	while (rings->all.count < first + SAMPDRV_RING_KINDS)
		vector_push(&rings->all, (struct ring){});
	set = &rings->all.items[first];
	if (set->records)
		return 0;
	code = map_ring(&set[SAMPDRV_RING_SAMPLES], device, cpu, SAMPDRV_RING_SAMPLES,
			config->sample_ring_size);
	if (!code)
		code = map_ring(&set[SAMPDRV_RING_SIDEBAND], device, cpu, SAMPDRV_RING_SIDEBAND,
				config->sideband_ring_size);
	if (!code && (config->flags & SAMPDRV_CONFIG_SWITCHES))
		code = map_ring(&set[SAMPDRV_RING_SWITCHES], device, cpu, SAMPDRV_RING_SWITCHES,
				config->sample_ring_size);
	for (size_t kind = 0; code && kind < SAMPDRV_RING_KINDS; kind++)
		unmap_ring(&set[kind]);
	if (!code && !rings->cpu_count++)
		rings->first_cpu = cpu;
	return code;
}

/* Yields records up to the time @limit. Leaves the time of the next, or UINT64_MAX for none. */
static void read_until(struct ring *ring, uint64_t limit, struct record_sink *sink)
{
	uint64_t tail = ring->tail, head = ring->head, mask = ring->size - 1;

	ring->next_time = UINT64_MAX;
	while (tail != head) {
		/* Every record but padding starts as a sample does. */
		const struct sampdrv_sample *record = (const void *)(ring->records + (tail & mask));

		if (likely(record->header.type != SAMPDRV_RECORD_PADDING)) {
			if (record->time > limit) {
				ring->next_time = record->time;
				break;
			}
			if (likely(record->header.type == SAMPDRV_RECORD_SAMPLE)) {
				sink->sample(sink, record, ring->cpu);
				ring->samples_read++;
			} else if (ring->kind == SAMPDRV_RING_SWITCHES) {
				sink->scheduling(sink, &record->header, ring->cpu);
			} else {
				sink->sideband(sink, &record->header);
			}
		}
		tail += record->header.size;
	}
	ring->tail = tail;
}

/* The earliest ring runs on until the runner-up is due, so a lone busy CPU costs no sorting. */
static void merge(struct time_heap *heap, uint64_t horizon, struct record_sink *sink)
{
	time_heap_build(heap);
	while (heap->count && *heap->items[0] <= horizon) {
		uint64_t limit = horizon;

		for (size_t child = 1; child < MIN(heap->count, 3); child++)
			limit = MIN(limit, *heap->items[child]);
		read_until(container_of(heap->items[0], struct ring, next_time), limit, sink);
		time_heap_sift(heap, 0);
	}
}

void rings_drain(struct rings *rings, uint64_t horizon, struct record_sink *sink)
{
	rings->heap.count = 0;
	vector_for_each(ring, &rings->all) {
		if (!ring->records)
			continue;
		ring->head = __atomic_load_n(ring->shared_head, __ATOMIC_ACQUIRE);
		if (ring->head == ring->tail)
			continue;
		read_until(ring, 0, sink);
		vector_push(&rings->heap, &ring->next_time);
	}
	merge(&rings->heap, horizon, sink);
	vector_for_each(time, &rings->heap) {
		const struct ring *ring = container_of(*time, struct ring, next_time);

		__atomic_store_n(ring->shared_tail, ring->tail, __ATOMIC_RELEASE);
	}
}

uint64_t rings_samples_read(const struct rings *rings, uint32_t cpu)
{
	size_t index = (size_t)cpu * SAMPDRV_RING_KINDS + SAMPDRV_RING_SAMPLES;

	return index < rings->all.count ? rings->all.items[index].samples_read : 0;
}

void rings_deinit(struct rings *rings)
{
	vector_deinit_each(ring, &rings->all, unmap_ring(ring));
	vector_deinit(&rings->heap);
}
