// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/rings.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>

#include "base/file.h"

#define SMALLEST_RING (8 << 10)
#define LARGEST_SIDEBAND_RING (1 << 20)
#define LARGEST_SIDEBAND (PATH_MAX + 256)

int perf_ring_map(struct perf_ring *ring, size_t size)
{
	char *memory = mmap(NULL, getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED,
			    ring->fd, 0);

	if (memory == MAP_FAILED)
		return -errno;
	ring->control = (struct perf_event_mmap_page *)memory;
	ring->data = memory + getpagesize();
	ring->size = size;
	return 0;
}

struct error *perf_ring_explain(int code)
{
	if (code != EPERM)
		return error_errno(code, "cannot map perf's rings");
	return error_remedy(
		error_new("the limit on locked memory leaves no room for perf's rings"),
		"raise it (ulimit -l) or kernel.perf_event_mlock_kb, or end other profilers");
}

void perf_ring_deinit(struct perf_ring *ring)
{
	if (ring->control)
		munmap(ring->control, getpagesize() + ring->size);
	ring->control = NULL;
	cleanup_close(&ring->fd);
}

static size_t ring_count(const struct perf_rings *rings)
{
	return (size_t)rings->cpu_limit * PERF_RING_KINDS;
}

static void close_all(struct perf_rings *rings)
{
	for (size_t i = 0; i < ring_count(rings); i++)
		perf_ring_deinit(&rings->items[i]);
}

/* Sets *@too_large if a smaller ring might do. */
static struct error *open_ring(struct perf_rings *rings, struct perf_ring *ring,
			       const struct perf_plan *plan, size_t size, bool *too_large)
{
	struct perf_event_attr attributes = perf_plain_attributes(plan);
	int status;

	if (ring->kind == SAMPDRV_RING_SWITCHES && !plan->switches)
		return NULL;
	if (ring->kind == SAMPDRV_RING_SIDEBAND)
		size = MIN(MAX(size / 2, MIN(size * 4, 128 << 10)), LARGEST_SIDEBAND_RING);
	attributes.watermark = 1;
	attributes.wakeup_watermark = size / PERF_WAKING_PART;
	ring->fd = perf_open(attributes, 0, (int)ring->cpu);
	if (ring->fd < 0)
		return perf_explain(-ring->fd, 0, NULL);
	status = perf_ring_map(ring, size);
	*too_large = status == -EPERM || status == -ENOMEM;
	if (status)
		return perf_ring_explain(-status);
	if (epoll_ctl(rings->epoll, EPOLL_CTL_ADD, ring->fd,
		      &(struct epoll_event){ .events = EPOLLIN }))
		return error_errno(errno, "cannot watch perf's rings");
	return NULL;
}

static struct error *open_all(struct perf_rings *rings, const struct perf_plan *plan,
			      const struct cpu_mask *present, size_t size)
{
	for (;; size /= 2) {
		struct error *error = NULL;
		bool too_large = false;

		rings->sample_size = size;
		for (size_t i = 0; i < ring_count(rings) && !error; i++)
			if (cpu_mask_has(present, rings->items[i].cpu))
				error = open_ring(rings, &rings->items[i], plan, size, &too_large);
		if (!too_large || size <= SMALLEST_RING)
			return error;
		error_destroy(error);
		close_all(rings);
	}
}

struct error *perf_rings_init(struct perf_rings *rings, const struct perf_plan *plan, size_t size)
{
	struct cpu_mask present;

	free(cpu_mask_read_machine(&present, "present"));
	rings->cpu_limit = RESULT_MAX_CPUS;
	while (rings->cpu_limit > 1 && !cpu_mask_has(&present, rings->cpu_limit - 1))
		rings->cpu_limit--;
	rings->items = xcalloc(ring_count(rings), sizeof(*rings->items));
	for (size_t i = 0; i < ring_count(rings); i++)
		rings->items[i] = (struct perf_ring){ .fd = -1,
						      .cpu = i / PERF_RING_KINDS,
						      .kind = i % PERF_RING_KINDS };
	rings->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (rings->epoll < 0)
		return error_errno(errno, "cannot watch perf's rings");
	return open_all(rings, plan, &present, MAX(size, SMALLEST_RING));
}

void perf_rings_deinit(struct perf_rings *rings)
{
	if (!rings->items)
		return;
	close_all(rings);
	cleanup_close(&rings->epoll);
	vector_deinit(&rings->heap);
	free(rings->items);
}

/* Records and their fields are aligned to 8 bytes, so none of the latter wraps around. */
static const void *ring_at(const struct perf_ring *ring, uint64_t position)
{
	return ring->data + (position & (ring->size - 1));
}

/* Whether the record at the tail is due. Sets the ring's time. */
static bool peek(struct perf_ring *ring, uint64_t horizon)
{
	const struct perf_event_header *header = ring_at(ring, ring->tail);
	size_t offset = offsetof(struct perf_sample, time);

	if (ring->tail == ring->head)
		return false;
	if (header->type != PERF_RECORD_SAMPLE)
		offset = header->size - sizeof(struct perf_trailer) +
			 offsetof(struct perf_trailer, time);
	ring->time = *(const uint64_t *)ring_at(ring, ring->tail + offset);
	return ring->time <= horizon;
}

static const struct perf_event_header *take(struct perf_ring *ring, uint64_t *scratch)
{
	const struct perf_event_header *record = ring_at(ring, ring->tail);
	size_t to_end = ring->data + ring->size - (const char *)record;

	ring->tail += record->size;
	if (likely(record->size <= to_end))
		return record;
	memcpy(scratch, record, to_end);
	memcpy((char *)scratch + to_end, ring->data, record->size - to_end);
	return (const struct perf_event_header *)scratch;
}

const struct perf_sample *perf_ring_take_latest(struct perf_ring *ring, uint64_t *scratch)
{
	uint64_t freed = __atomic_load_n(&ring->control->data_tail, __ATOMIC_ACQUIRE);
	const struct perf_event_header *record;

	ring->head = perf_ring_head(ring);
	for (ring->tail = MAX(ring->tail, freed); ring->tail < ring->head;
	     ring->tail += record->size) {
		record = ring_at(ring, ring->tail);
		if (ring->tail + record->size == ring->head && record->type == PERF_RECORD_SAMPLE)
			return (const void *)take(ring, scratch);
		if (!record->size)
			break;
	}
	ring->tail = ring->head;
	return NULL;
}

static void release(struct perf_ring *ring)
{
	uint64_t old_tail = ring->control->data_tail;
	size_t largest = ring->kind != SAMPDRV_RING_SIDEBAND ? ring->size / PERF_FEWEST_SAMPLES :
							       LARGEST_SIDEBAND;

	/* Pairs with the kernel's load of the tail, and comes before the load of the head below. */
	__atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_SEQ_CST);
	ring->was_full |= perf_ring_head(ring) - old_tail + largest >= ring->size;
}

static void build_heap(struct perf_rings *rings, uint64_t horizon)
{
	for (size_t i = 0; i < ring_count(rings); i++) {
		struct perf_ring *ring = &rings->items[i];

		if (!ring->control)
			continue;
		ring->head = perf_ring_head(ring);
		if (peek(ring, horizon))
			vector_push(&rings->heap, &ring->time);
	}
	time_heap_build(&rings->heap);
}

void perf_rings_drain(struct perf_rings *rings, uint64_t horizon, perf_reader *read, void *context)
{
	build_heap(rings, horizon);
	while (rings->heap.count) {
		struct perf_ring *ring = container_of(rings->heap.items[0], struct perf_ring, time);

		read(context, ring, take(ring, rings->scratch));
		if (!peek(ring, horizon)) {
			release(ring);
			rings->heap.items[0] = rings->heap.items[--rings->heap.count];
		}
		time_heap_sift(&rings->heap, 0);
	}
}

void perf_rings_preview_sideband(const struct perf_rings *rings,
				 void (*visit)(void *context,
					       const struct perf_record_start *record),
				 void *context)
{
	for (uint32_t cpu = 0; cpu < rings->cpu_limit; cpu++) {
		const struct perf_ring *ring = perf_rings_at(rings, cpu, SAMPDRV_RING_SIDEBAND);
		uint64_t head = ring->control ? perf_ring_head(ring) : ring->tail;
		struct perf_record_start record;

		for (uint64_t position = ring->tail; position < head;
		     position += record.header.size) {
			for (size_t i = 0; i < sizeof(record); i += sizeof(uint64_t))
				memcpy((char *)&record + i, ring_at(ring, position + i),
				       sizeof(uint64_t));
			visit(context, &record);
		}
	}
}
