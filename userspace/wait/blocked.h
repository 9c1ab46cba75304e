/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where a blocked thread is, as /proc tells without stopping it. Reading its memory can hang for as
 * long as the thread's owner likes, so this is for a worker process.
 */
#ifndef WAIT_BLOCKED_H
#define WAIT_BLOCKED_H

#include <stdbool.h>
#include <stdint.h>

#include "uapi/sampdrv_switch.h"

#define BLOCKED_COPY_SIZE (64 << 10)

/*
 * The SWITCH_OUT record that the thread would have caused when it blocked, with a copy of its
 * stack. The header has the size that is used.
 */
struct blocked_thread {
	struct sampdrv_sample out;
	uint64_t leaf;
	struct sampdrv_stack_copy copy;
	uint8_t bytes[BLOCKED_COPY_SIZE];
};

/*
 * False unless the thread is blocked. Without the right to debug it, there is neither a system call
 * nor a stack. The time, address space and cgroup are left 0.
 */
bool blocked_thread_read(struct blocked_thread *blocked, uint32_t pid, uint32_t tid,
			 bool with_stack);

#endif
