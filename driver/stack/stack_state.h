/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The working memory of a stack walk, and the one way in which a walk reads user memory. It is too
 * large for an NMI's stack, so each CPU has one for each context that walks. See stack.h.
 */
#ifndef SAMPDRV_STACK_STATE_H
#define SAMPDRV_STACK_STATE_H

#include <linux/ptrace.h>
#include <linux/uaccess.h>

#include "driver/base/compat.h"
#include "driver/base/throttle.h"
#include "driver/stack/walk_types.h"

/* It starts zeroed. Only the cache of rules lasts from one walk to the next. */
struct sampdrv_stack {
	enum sampdrv_stack_end end;
	unsigned int kernel_depth;
	u32 record_size;
	u64 reading_time; /* that the last walk spent in user memory, in TSC ticks */
	u64 counted_time; /* the part of that which counts towards SAMPDRV_READING_LIMIT */
	const struct pt_regs *user_regs; /* where the user's half begins, or NULL */
	u64 leaf; /* the first user frame */
	struct sampdrv_walk walk;
	u64 frames[SAMPDRV_MAX_KERNEL_DEPTH + SAMPDRV_MAX_USER_DEPTH];
	struct sampdrv_walker walker;
	struct pt_regs entry_regs; /* the user's, where entry code has only some of them saved */
};

/*
 * A task may point its stack at a device's memory, which is a thousand times slower than RAM, so a
 * walk may spend only 4 ms on reading. One read counts for at most a quarter of that, so that a
 * virtual CPU that stalls once does not lose its stack.
 */
#define SAMPDRV_READING_LIMIT (4ULL * SAMPDRV_TSC_KHZ)
#define SAMPDRV_SLOW_READS 4

/*
 * Copies from any @address in the current task. Returns how many bytes, from the first on, could be
 * read: it stops at a page that is absent, and reads nothing once the time is used up.
 */
static __always_inline u32 sampdrv_stack_read(struct sampdrv_stack *stack, void *buffer,
					      u64 address, u32 size)
{
	u64 began = rdtsc(), limit = SAMPDRV_READING_LIMIT, took;

	if (unlikely(address >= TASK_SIZE_MAX || stack->counted_time >= limit))
		return 0;
	address = sampdrv_user_address_nospec(address);
	size -= copy_from_user_nmi(buffer, u64_to_user_ptr(address), size);
	took = rdtsc() - began;
	stack->reading_time += took;
	stack->counted_time += min(took, limit / SAMPDRV_SLOW_READS);
	return size;
}

#endif
