/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Walking a user stack by unwind tables, and by frame pointers where those can be trusted. The walk
 * takes no lock, trusts nothing that it reads, and does bounded work, so it is safe in an NMI.
 *
 * It is plain C, and reaches memory and tables only through walk_env.h, so that it also builds into
 * the tests on the host.
 */
#ifndef SAMPDRV_WALK_H
#define SAMPDRV_WALK_H

#include "driver/stack/walk_types.h"

/*
 * Fills walk->frames, and returns why there are no more. After SAMPDRV_STACK_COPIED, the caller is
 * to copy the stack from the last frame on.
 */
enum sampdrv_stack_end sampdrv_walk(struct sampdrv_walker *walker, struct sampdrv_walk *walk);

#endif
