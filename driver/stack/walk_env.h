/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a walk needs from its environment: the task's memory, and the rules for its code. walk_env.c
 * supplies them in the kernel, where `code` is a struct sampdrv_code_map and the context is that of
 * stack.h. The tests on the host supply their own.
 */
#ifndef SAMPDRV_WALK_ENV_H
#define SAMPDRV_WALK_ENV_H

#include "driver/stack/walk_types.h"

/*
 * Reads the task's memory into @buffer, which is the walker's window. Returns how many bytes, from
 * the first on, could be read.
 */
unsigned long sampdrv_walk_read(void *buffer, __u64 address, unsigned long size);

/*
 * Sets @rule for the code at @address. Returns false if there is no table for it. A table may yet
 * be loaded under the same salt, so that answer must not be cached.
 */
bool sampdrv_walk_find_rule(struct sampdrv_walker *walker, const void *code, __u64 address,
			    struct sampdrv_rule *rule);

/* Whether anything executable is known to be mapped at @address. */
bool sampdrv_walk_is_code(const void *code, __u64 address);

/*
 * Whether the stack may be copied. If not, nothing is known of the code either, and frame pointers
 * are taken on trust.
 */
bool sampdrv_walk_may_copy(const void *code);

/* What r14 held in the leaf, or 0. Go keeps the current goroutine there. */
__u64 sampdrv_walk_r14(struct sampdrv_walker *walker);

#ifdef __KERNEL__
/* Stands for the code in a collection that may have neither tables nor copies. */
extern const struct sampdrv_code_map sampdrv_only_frame_pointers;
#endif

#endif
