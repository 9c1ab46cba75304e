/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Walking a user stack by unwind tables. It takes no lock, trusts nothing that it reads, and does
 * bounded work. This is plain C, so that it also builds into programs that test it.
 */
#ifndef SAMPDRV_WALK_H
#define SAMPDRV_WALK_H

#ifdef __KERNEL__
#include <linux/compiler.h>
#else
#include <stdbool.h>
#endif

#include "uapi/sampdrv_stack.h"

#define SAMPDRV_WALK_CACHE_BITS 12
#define SAMPDRV_WALK_WINDOW 4096 /* a page */

struct sampdrv_cached_rule {
	__u64 key;
	__u32 frame_size; /* in bytes, as is the next; with its top bit set unless it is from rsp */
	__u16 saved_bp;
	__u16 kind;
};

/* What one CPU needs for walking. It starts zeroed. */
struct sampdrv_walker {
	struct sampdrv_cached_rule cache[1 << SAMPDRV_WALK_CACHE_BITS];
	__u8 window[SAMPDRV_WALK_WINDOW + sizeof(__u64)]; /* a word fits at any masked offset */
};

struct sampdrv_walk {
	const void *code; /* for sampdrv_walk_find_rule() */
	__u64 salt; /* random; walks may share one only if no rule differs between them */
	__u64 ip; /* these three start in the leaf, and are left in the last frame */
	__u64 sp;
	__u64 bp;
	__u64 *frames; /* room for SAMPDRV_MAX_USER_DEPTH */
	unsigned int depth; /* out: at least 1 */
	unsigned int scanned_words; /* the walk's own */
};

/* After SAMPDRV_STACK_COPIED, the caller is to copy the stack from the last frame. */
enum sampdrv_stack_end sampdrv_walk(struct sampdrv_walker *walker, struct sampdrv_walk *walk);

/* Only rows that pass this may be searched. */
bool sampdrv_rows_are_valid(const struct sampdrv_row *rows, __u32 count);
struct sampdrv_rule sampdrv_rows_search(const struct sampdrv_row *rows, __u32 count, __u64 offset);

/* The walk's surroundings supply the rest. */

/* @buffer is the walker's window. Returns how many bytes, from the first on, could be read. */
unsigned long sampdrv_walk_read(void *buffer, __u64 address, unsigned long size);

/* False if there is no table for @address, which may change under the same salt. */
bool sampdrv_walk_find_rule(struct sampdrv_walker *walker, const void *code, __u64 address,
			    struct sampdrv_rule *rule);

/* Whether anything executable is known to be mapped at @address. */
bool sampdrv_walk_is_code(const void *code, __u64 address);

/* If not, nothing is known of the code, and frame pointers are taken on trust. */
bool sampdrv_walk_may_copy(const void *code);

/* What r14 held in the leaf, or 0. */
__u64 sampdrv_walk_r14(struct sampdrv_walker *walker);

#endif
