/* SPDX-License-Identifier: MIT */
/*
 * The library's side of the shared buffer in ring.h: creating it, and giving each thread a slot in
 * it. Nothing here takes a lock or changes errno. A thread that can get no slot is given a private
 * one that nobody reads, so that callers need no checks.
 */
#ifndef ITT_SHARED_H
#define ITT_SHARED_H

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

#include "itt/ring.h"

#pragma GCC visibility push(hidden)

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define peek(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define publish(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define increase(variable, step) __atomic_fetch_add(&(variable), step, __ATOMIC_SEQ_CST)
#define replace(variable, old, new) __sync_bool_compare_and_swap(&(variable), old, new)

#define OUT_OF_LINE __attribute__((noinline))
#define IN_LINE inline __attribute__((always_inline))

/* The kernel zeroes this in a child, however that was forked. */
struct itt_process {
	uint64_t generation; /* differs from that of every ancestor */
	struct itt_shared *shared; /* or NULL */
	bool failed;
	uint8_t taken[ITT_SLOTS];
} __attribute__((aligned(ITT_PAGE)));

struct itt_thread {
	uint64_t generation; /* the rest holds only while this is the process's */
	struct itt_slot *slot;
	struct itt_common *common;
	uint32_t tid;
	bool has_events;
};

extern struct itt_process itt_process;
extern __thread struct itt_thread itt_self;

/* Makes the shared buffer if there is none. Returns NULL if that cannot be done. */
struct itt_shared *itt_shared(void);

/* Makes a part of the buffer writable. If @inherit, children keep it mapped. False on failure. */
bool itt_shared_enable(void *part, size_t size, bool inherit);

/* Gives the calling thread its slot. */
void itt_join(void);

static inline bool itt_has_joined(void)
{
	return likely(itt_self.generation == itt_process.generation);
}

/* The compiler would look up the address anew at each use, if it knew what it is. */
static inline struct itt_thread *itt_thread(void)
{
	struct itt_thread *self = &itt_self;

	__asm__("" : "+r"(self));
	if (unlikely(self->generation != itt_process.generation))
		itt_join();
	return self;
}

static inline uint64_t itt_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

/*
 * The fast check that the thread has a slot and nothing to record. A stale pointer from before a
 * fork cannot pass it: the first page of an ancestor's buffer stays mapped, so no new one has that
 * address.
 */
static inline bool itt_is_dormant(const struct itt_common *common)
{
	return likely((const void *)common == itt_process.shared) && likely(!common->header.lease);
}

/* The time, or 0 while dormant. */
static inline uint64_t itt_now(struct itt_common *common)
{
	uint64_t lease = peek(common->header.lease), now = lease ? itt_clock() : 0;

	if (unlikely(now > lease))
		replace(common->header.lease, lease, 0);
	return now;
}

/* The record to fill, which counts once it is committed. */
static inline struct itt_record *itt_reserve(struct itt_slot *slot)
{
	return &slot->ring[slot->head % ITT_RING_RECORDS];
}

/* Pairs with the collector's looks at the head, before and after it copies a record. */
static inline void itt_commit(struct itt_slot *slot)
{
	publish(slot->head, slot->head + 1);
}

#pragma GCC visibility pop

#endif
