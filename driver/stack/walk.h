/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_WALK_H
#define SAMPDRV_WALK_H

#include "driver/stack/walk_types.h"

/* After SAMPDRV_STACK_COPIED, the caller is to copy the stack from the last frame. */
enum sampdrv_stack_end sampdrv_walk(struct sampdrv_walker *walker, struct sampdrv_walk *walk);

#endif
