/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A ring buffer of records, with one writer in the kernel and a reader in user space.
 * uapi/sampdrv.h describes the reader's side. The writer takes no lock and never waits, so it may
 * be an NMI. The owner of a ring must ensure that writers never overlap.
 *
 * The reader is not trusted. It can write only the tail, the head and size that the writer uses are
 * private copies, and no value of the tail can do more than make the ring look full.
 *
 * Two pairs of barriers order the accesses to a record:
 *
 *  writer                                reader
 *  (A) load-acquire the tail             (C) load-acquire the head
 *      write the record                      read the record
 *  (B) store-release the head            (D) store-release the tail
 *
 * B pairs with C, or the reader could see the new head before the record's bytes. D pairs with A,
 * or the writer could overwrite a record that is still being read.
 */
#ifndef SAMPDRV_RING_H
#define SAMPDRV_RING_H

#include <linux/irq_work.h>
#include <linux/mm_types.h>

struct sampdrv_ring {
	void *records;
	u64 head; /* bytes ever written */
	u64 limit; /* the head may advance this far before the tail is read again */
	u64 size;
	u64 *shared_head;
	const u64 *shared_tail;
	struct irq_work *wake;
	struct page **pages; /* the tail's, the head's, then the records' */
	unsigned int page_count;
};

/*
 * @size is a power of two. @wake is queued whenever the ring is found a quarter full. A ring must
 * be deinitialised even if this fails, and a zeroed one may be. Both may sleep.
 */
int sampdrv_ring_init(struct sampdrv_ring *ring, u32 size, int node, struct irq_work *wake);
void sampdrv_ring_deinit(struct sampdrv_ring *ring);

/* For the device's mmap(). The tail's page is writable, and the head and records are not. */
int sampdrv_ring_map_tail(const struct sampdrv_ring *ring, struct vm_area_struct *vma);
int sampdrv_ring_map_data(const struct sampdrv_ring *ring, struct vm_area_struct *vma);

/* Whether the ring is at least a quarter full. Any context, on any CPU. */
bool sampdrv_ring_wants_draining(const struct sampdrv_ring *ring);

/* How many bytes can be written, perhaps not in one piece, before only a quarter is free. */
u32 sampdrv_ring_spare(const struct sampdrv_ring *ring);

/* The slow path of sampdrv_ring_reserve(). */
bool sampdrv_ring_make_room(struct sampdrv_ring *ring, u32 size);

/*
 * Returns contiguous room for @size bytes, a multiple of 8, or NULL if the ring is full. Nothing is
 * taken until the commit, so a reservation may be abandoned.
 */
static __always_inline void *sampdrv_ring_reserve(struct sampdrv_ring *ring, u32 size)
{
	if (unlikely(ring->head + size > ring->limit) && !sampdrv_ring_make_room(ring, size))
		return NULL;
	return ring->records + (ring->head & (ring->size - 1));
}

/* Publishes the first @size bytes of the reservation. The caller must have written all of them. */
static __always_inline void sampdrv_ring_commit(struct sampdrv_ring *ring, u32 size)
{
	u64 head = ring->head + size;

	WRITE_ONCE(ring->head, head);
	/* (B), which pairs with the reader's load-acquire of the head. */
	smp_store_release(ring->shared_head, head);
}

#endif
