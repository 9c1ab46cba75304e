/* SPDX-License-Identifier: GPL-2.0-only */
/* The structures of a walk through a user stack: see walk.h. */
#ifndef SAMPDRV_WALK_TYPES_H
#define SAMPDRV_WALK_TYPES_H

#ifdef __KERNEL__
#include <linux/compiler.h>
#else
#include <stdbool.h>
#endif

#include "uapi/sampdrv_stack.h"

#define SAMPDRV_WALK_CACHE_BITS 12
#define SAMPDRV_WALK_WINDOW 4096 /* a page */

/* A struct sampdrv_rule, in the form that is fastest to apply. */
struct sampdrv_cached_rule {
	__u64 key; /* the address plus the salt */
	__u32 frame_size; /* in bytes, as is the next; with its top bit set unless it is from rsp */
	__u16 saved_bp;
	__u16 kind;
};

/*
 * What lasts from walk to walk: a cache of rules, and a buffer for a page of the stack. It starts
 * zeroed, and serves one walk at a time.
 */
struct sampdrv_walker {
	struct sampdrv_cached_rule cache[1 << SAMPDRV_WALK_CACHE_BITS];
	__u8 window[SAMPDRV_WALK_WINDOW + sizeof(__u64)]; /* a word fits at any masked offset */
};

/*
 * The arguments and results of one walk. The salt is part of each key in the cache. Each version of
 * an address space's code has its own, so the cache never has to be flushed.
 */
struct sampdrv_walk {
	const void *code; /* for sampdrv_walk_find_rule() */
	__u64 salt; /* random; walks may share one only if no rule differs between them */
	__u64 ip; /* these three start in the leaf, and are left in the last frame */
	__u64 sp;
	__u64 bp;
	__u64 *frames; /* room for SAMPDRV_MAX_USER_DEPTH */
	unsigned int depth; /* out: at least 1 */
	unsigned int scanned_words; /* private: how much of the stack has_own_frame() has scanned */
};

#endif
