/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A ring of records with one writer, which may be an NMI, and a reader in user space. The reader
 * can write only the tail, and no value of the tail can do more than make the ring look full.
 */
#ifndef SAMPDRV_RING_H
#define SAMPDRV_RING_H

#include <linux/irq_work.h>
#include <linux/mm_types.h>

struct sampdrv_ring {
	void *records;
	u64 head;
	u64 limit; /* the head may go this far without a look at the tail */
	u64 size;
	u64 *shared_head;
	const u64 *shared_tail;
	struct irq_work *wake;
	struct page **pages; /* the tail's, the head's, then the records' */
	unsigned int page_count;
};

/* @wake is queued whenever the ring is found a quarter full. A zeroed ring may be deinitialised. */
int sampdrv_ring_init(struct sampdrv_ring *ring, u32 size, int node, struct irq_work *wake);
void sampdrv_ring_deinit(struct sampdrv_ring *ring);

int sampdrv_ring_map_tail(const struct sampdrv_ring *ring, struct vm_area_struct *vma);
int sampdrv_ring_map_data(const struct sampdrv_ring *ring, struct vm_area_struct *vma);

/* May be asked from any CPU. */
bool sampdrv_ring_wants_draining(const struct sampdrv_ring *ring);

/* The bytes that can be written, perhaps not in one piece, and leave a quarter of the ring free. */
u32 sampdrv_ring_spare(const struct sampdrv_ring *ring);

bool sampdrv_ring_make_room(struct sampdrv_ring *ring, u32 size);

/* Returns room for @size bytes, a multiple of 8, or NULL. The caller must fill what it commits. */
static __always_inline void *sampdrv_ring_reserve(struct sampdrv_ring *ring, u32 size)
{
	if (unlikely(ring->head + size > ring->limit) && !sampdrv_ring_make_room(ring, size))
		return NULL;
	return ring->records + (ring->head & (ring->size - 1));
}

static __always_inline void sampdrv_ring_commit(struct sampdrv_ring *ring, u32 size)
{
	u64 head = ring->head + size;

	WRITE_ONCE(ring->head, head);
	/* Pairs with the reader's acquiring load of the head. */
	smp_store_release(ring->shared_head, head);
}

#endif
