/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_WALK_ENV_H
#define SAMPDRV_WALK_ENV_H

#include "driver/stack/walk_types.h"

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

#ifdef __KERNEL__
extern const struct sampdrv_code_map sampdrv_only_frame_pointers;
#endif

#endif
