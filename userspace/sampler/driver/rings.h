/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The driver has a ring buffer for each CPU and kind of record. This maps them, and merges them
 * into one stream in order of time. A zeroed set is empty.
 */
#ifndef SAMPLER_DRIVER_RINGS_H
#define SAMPLER_DRIVER_RINGS_H

#include "base/vector.h"
#include "sampler/heap.h"
#include "sampler/sampler.h"

struct ring {
	const uint8_t *records;
	uint64_t size;
	uint64_t tail;
	uint64_t head; /* as of this drain */
	uint64_t next_time; /* of the record at the tail */
	uint64_t samples_read;
	const uint64_t *shared_head;
	uint64_t *shared_tail;
	uint32_t cpu;
	enum sampdrv_ring_kind kind;
};

struct rings {
	VECTOR(struct ring) all; /* by CPU and kind; one that is not mapped has no records */
	struct time_heap heap;
	size_t cpu_count; /* that are mapped */
	uint32_t first_cpu; /* that was */
};

/* Maps the rings of @cpu, unless they are mapped. Returns 0 or an errno, ENXIO if it has none. */
int rings_map(struct rings *rings, int device, uint32_t cpu, const struct sampdrv_config *config);

/*
 * Yields the records up to @horizon, which must have passed before the call. A mapping is in its
 * ring before any sample in it is taken, so no sample comes without the records that explain it.
 */
void rings_drain(struct rings *rings, uint64_t horizon, struct record_sink *sink);

uint64_t rings_samples_read(const struct rings *rings, uint32_t cpu);
void rings_deinit(struct rings *rings);

#endif
