/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Copying a user stack into a sample, where the driver cannot finish the walk: it has no table for
 * the code, or the rule is one that only the full unwinder in user space can follow. The context is
 * that of stack.h.
 */
#ifndef SAMPDRV_COPY_H
#define SAMPDRV_COPY_H

#include "driver/base/ring.h"
#include "driver/stack/stack_state.h"

/*
 * Reserves stack->record_size bytes in @ring, followed by a copy from the walk's last frame on, and
 * adds the copy's size to stack->record_size. If there can be no copy, it reserves the record alone
 * and says why in stack->end. Returns NULL if not even that fits.
 */
void *sampdrv_stack_reserve_with_copy(struct sampdrv_stack *stack, struct sampdrv_ring *ring);

#endif
