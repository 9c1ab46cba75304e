/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_COPY_H
#define SAMPDRV_COPY_H

#include "driver/base/ring.h"
#include "driver/stack/stack_state.h"

void *sampdrv_stack_reserve_with_copy(struct sampdrv_stack *stack, struct sampdrv_ring *ring);

#endif
