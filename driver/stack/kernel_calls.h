/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Decoding calls and returns in the kernel's own code, to tell a return address from other words on
 * a kernel stack. Any address may be given, since code is read without faulting. Safe in an NMI.
 */
#ifndef SAMPDRV_KERNEL_CALLS_H
#define SAMPDRV_KERNEL_CALLS_H

#include <linux/types.h>

/* Code this soon after the target of a call is taken for that function's. */
#define SAMPDRV_MAX_FUNCTION_SIZE 8192UL

/* Whether a direct call, or one through a register, ends at @address. */
bool sampdrv_call_ends_at(unsigned long address);

/*
 * If a direct call ends at @address, returns how far @inner is beyond its target. Otherwise returns
 * ULONG_MAX. A small result suggests that @inner is in the function that was called.
 */
unsigned long sampdrv_call_depth(unsigned long address, unsigned long inner);

/* Whether the call that ends at @address only fills the return stack buffer. */
bool sampdrv_call_is_stuffing(unsigned long address);

/* Whether the call that ends at @address is an indirect one, by way of a retpoline. */
bool sampdrv_call_is_to_retpoline(unsigned long address);

enum sampdrv_thunk_step {
	SAMPDRV_NO_THUNK,
	SAMPDRV_THUNK_BEGINS, /* at a retpoline's first instruction */
	SAMPDRV_THUNK_HAS_TARGET, /* in a retpoline, which has pushed a word for its target */
	SAMPDRV_THUNK_RETURNS, /* at any ret, be it to a caller or to a retpoline's target */
};

enum sampdrv_thunk_step sampdrv_thunk_step_at(unsigned long ip);

#endif
