/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * perf's ring buffers, merged into one stream in order of time. Each CPU has one for each kind of
 * record, so that no kind crowds out another. A ring belongs to a dummy event of this thread, so it
 * outlasts the targets whose events write into it.
 */
#ifndef SAMPLER_PERF_RINGS_H
#define SAMPLER_PERF_RINGS_H

#include "base/vector.h"
#include "sampler/heap.h"
#include "sampler/perf/attributes.h"

/* The reader is woken each time that this part of a ring has been written. */
#define PERF_WAKING_PART 8

/* A sample ring holds at least this many, however large they are. */
#define PERF_FEWEST_SAMPLES 4

#define PERF_MAX_RECORD_WORDS ((UINT16_MAX + 1) / sizeof(uint64_t))

struct perf_ring {
	int fd;
	uint32_t cpu;
	enum sampdrv_ring_kind kind;
	struct perf_event_mmap_page *control; /* or NULL */
	const char *data;
	uint64_t size;
	uint64_t head; /* as the present drain found it */
	uint64_t tail;
	uint64_t time; /* of the record at the tail */
	bool was_full; /* it may have lost records since the reader last cleared this */
};

struct perf_rings {
	uint32_t cpu_limit;
	struct perf_ring *items; /* by CPU and kind; `fd` is negative for one that is absent */
	size_t sample_size; /* of each sample ring */
	int epoll;
	struct time_heap heap; /* of those with records to yield */
	uint64_t scratch[PERF_MAX_RECORD_WORDS]; /* a record that wraps around */
};

/* The first fields of a sideband record, if it is about a task. */
struct perf_record_start {
	struct perf_event_header header;
	uint32_t pid;
	uint32_t other_id;
	union {
		uint64_t start; /* MMAP2 */
		uint32_t forked_tid; /* FORK */
	};
	uint64_t length; /* MMAP2 */
};

typedef void perf_reader(void *context, const struct perf_ring *ring,
			 const struct perf_event_header *record);

/* Maps @size bytes of records for `fd`. Returns 0 or a negative errno. */
int perf_ring_map(struct perf_ring *ring, size_t size);
ERROR_MAKER struct error *perf_ring_explain(int code);
void perf_ring_deinit(struct perf_ring *ring);

static inline uint64_t perf_ring_head(const struct perf_ring *ring)
{
	/* Pairs with the kernel's barrier between writing records and publishing the head. */
	return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

/*
 * For a second mapping of a ring, which frees nothing: the last sample since the call before, or
 * NULL. One that wraps around is put together in @scratch.
 */
const struct perf_sample *perf_ring_take_latest(struct perf_ring *ring, uint64_t *scratch);

/*
 * Gives sample rings @size bytes, or as much as the limit on locked memory leaves. Zeroed @rings
 * need perf_rings_deinit() whatever the outcome.
 */
MUST_CHECK struct error *perf_rings_init(struct perf_rings *rings, const struct perf_plan *plan,
					 size_t size);
void perf_rings_deinit(struct perf_rings *rings);

static inline struct perf_ring *perf_rings_at(const struct perf_rings *rings, uint32_t cpu,
					      enum sampdrv_ring_kind kind)
{
	return &rings->items[cpu * PERF_RING_KINDS + kind];
}

/*
 * Reads the records up to the time @horizon, in order of time. If @horizon has passed, no record
 * comes before one that caused it: that one was published first, whichever ring it is in.
 */
void perf_rings_drain(struct perf_rings *rings, uint64_t horizon, perf_reader *read, void *context);

/* Shows every sideband record that has not been read, in no order, and leaves it in its ring. */
void perf_rings_preview_sideband(const struct perf_rings *rings,
				 void (*visit)(void *context,
					       const struct perf_record_start *record),
				 void *context);

#endif
