/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel's half of a call stack, and the registers at which the user's half begins. An NMI can
 * interrupt code that the kernel's unwinder cannot start from: entry code, the thunks against
 * speculation, and the middle of a context switch. This handles those places, and leaves the rest
 * to kernel_unwind.h. The context is that of stack.h.
 */
#ifndef SAMPDRV_KERNEL_STACK_H
#define SAMPDRV_KERNEL_STACK_H

#include "driver/stack/stack_state.h"

/*
 * Records the frames that @regs, which are in kernel mode, lead to. Returns true if the stack goes
 * on in user mode, and has then set stack->user_regs and stack->leaf. Otherwise it has set
 * stack->end.
 */
bool sampdrv_kernel_stack_walk(struct sampdrv_stack *stack, struct pt_regs *regs);

#endif
