// SPDX-License-Identifier: GPL-2.0-only
#include "driver/base/ring.h"

#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "driver/base/compat.h"
#include "uapi/sampdrv.h"

#define TAIL_PAGE 0
#define HEAD_PAGE 1
#define FIRST_RECORD_PAGE 2

/* A ring that does not fit in memory is refused, and must not wake the OOM killer. */
#define RING_GFP (SAMPDRV_GFP_MAPPABLE | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

static atomic_long_t pages_in_all_rings;

static int allocate_pages(struct sampdrv_ring *ring, unsigned int count, int node)
{
	ring->pages = kvcalloc(count, sizeof(*ring->pages), GFP_KERNEL_ACCOUNT);
	if (!ring->pages)
		return -ENOMEM;

	while (ring->page_count < count) {
		struct page *page = alloc_pages_node(node, RING_GFP, 0);

		if (!page)
			return -ENOMEM;
		ring->pages[ring->page_count++] = page;
		if (atomic_long_inc_return(&pages_in_all_rings) > totalram_pages() / 4)
			return -ENOMEM;
		if (fatal_signal_pending(current))
			return -EINTR;
		cond_resched();
	}
	return 0;
}

int sampdrv_ring_init(struct sampdrv_ring *ring, u32 size, int node, struct irq_work *wake)
{
	int error = allocate_pages(ring, FIRST_RECORD_PAGE + size / PAGE_SIZE, node);

	if (error)
		return error;
	ring->records = vmap(ring->pages + FIRST_RECORD_PAGE, size / PAGE_SIZE, VM_MAP,
			     PAGE_KERNEL);
	if (!ring->records)
		return -ENOMEM;
	ring->shared_tail = page_address(ring->pages[TAIL_PAGE]);
	ring->shared_head = page_address(ring->pages[HEAD_PAGE]);
	ring->size = size;
	ring->wake = wake;
	return 0;
}

void sampdrv_ring_deinit(struct sampdrv_ring *ring)
{
	unsigned int i;

	vunmap(ring->records);
	for (i = 0; i < ring->page_count; i++) {
		put_page(ring->pages[i]);
		cond_resched();
	}
	atomic_long_sub(ring->page_count, &pages_in_all_rings);
	kvfree(ring->pages);
}

static int map_pages(struct vm_area_struct *vma, struct page **pages, unsigned int count,
		     vm_flags_t forbidden)
{
	if (vma_pages(vma) != count || !(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	if (vma->vm_flags & forbidden & VM_ACCESS_FLAGS)
		return -EACCES;
	/*
	 * A mapping holds the file open. If a child inherited it, the collection would outlive its
	 * owner.
	 */
	vm_flags_mod(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP, forbidden);
	return vm_map_pages_zero(vma, pages, count);
}

int sampdrv_ring_map_tail(const struct sampdrv_ring *ring, struct vm_area_struct *vma)
{
	return map_pages(vma, ring->pages + TAIL_PAGE, 1, VM_EXEC | VM_MAYEXEC);
}

int sampdrv_ring_map_data(const struct sampdrv_ring *ring, struct vm_area_struct *vma)
{
	return map_pages(vma, ring->pages + HEAD_PAGE, ring->page_count - HEAD_PAGE,
			 VM_EXEC | VM_MAYEXEC | VM_WRITE | VM_MAYWRITE);
}

static u64 bytes_unread(const struct sampdrv_ring *ring)
{
	/* (A) in ring.h, which pairs with the reader's store-release of the tail. */
	u64 tail = smp_load_acquire(ring->shared_tail);

	return min(READ_ONCE(ring->head) - tail, ring->size);
}

bool sampdrv_ring_wants_draining(const struct sampdrv_ring *ring)
{
	return bytes_unread(ring) >= ring->size / 4;
}

u32 sampdrv_ring_spare(const struct sampdrv_ring *ring)
{
	u64 usable = ring->size - ring->size / 4;

	return usable - min(usable, bytes_unread(ring));
}

static u64 bytes_to_end(const struct sampdrv_ring *ring)
{
	return ring->size - (ring->head & (ring->size - 1));
}

static void pad_to_end(struct sampdrv_ring *ring, u32 size)
{
	struct sampdrv_record *padding = ring->records + ring->size - size;

	*padding = (struct sampdrv_record){ .type = SAMPDRV_RECORD_PADDING, .size = size };
	sampdrv_ring_commit(ring, size);
}

bool sampdrv_ring_make_room(struct sampdrv_ring *ring, u32 size)
{
	u64 padding = size > bytes_to_end(ring) ? bytes_to_end(ring) : 0;
	u64 unread = bytes_unread(ring) + padding;
	u64 quarter = ring->size / 4;

	/* The reader was woken as the ring filled. Waking it for each loss would only add load. */
	if (unread + size > ring->size)
		return false;
	if (padding)
		pad_to_end(ring, padding);
	/*
	 * If the writer has interrupts on, the wake-up can overtake the record:
	 *
	 *  1. The irq_work is queued here, and runs at once.
	 *  2. The reader polls, finds the ring just under a quarter full, and sleeps again.
	 *  3. The writer commits the record.
	 *
	 * That only delays the reader. The record takes the head beyond the limit that is set
	 * below, so the next reservation comes here too, and wakes the reader again.
	 */
	if (unread + size > quarter)
		irq_work_queue(ring->wake);
	ring->limit = ring->head +
		      min3(bytes_to_end(ring), ring->size - unread, quarter - unread % quarter);
	return true;
}
