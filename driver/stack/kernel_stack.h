/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's half of a call stack, and the registers at which the user's half begins. */
#ifndef SAMPDRV_KERNEL_STACK_H
#define SAMPDRV_KERNEL_STACK_H

#include "driver/stack/stack_state.h"

/*
 * Adds the frames that @regs, which are in kernel mode, lead to. Returns whether the stack goes on
 * in user mode: then it has set @stack's user_regs and leaf, and otherwise its end.
 */
bool sampdrv_kernel_stack_walk(struct sampdrv_stack *stack, struct pt_regs *regs);

#endif
