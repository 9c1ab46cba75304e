/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * What the scheduler does with the tasks whose samples are kept, under SAMPDRV_CONFIG_SWITCHES.
 * The records are in each CPU's third ring, for as long as that CPU takes samples. Whatever runs
 * there when that starts gets a SWITCH_IN, and every SWITCH_IN is followed by its SWITCH_OUT.
 *
 * SWITCH_OUT is a struct sampdrv_sample, with a stack under SAMPDRV_CONFIG_SWITCH_STACKS. The
 * others are a struct sampdrv_switch. A WAKING can come just before the SWITCH_OUT that it ends, or
 * for a task that then does not sleep after all. A THROTTLED whose ids are 0 tells that some other
 * task, whose samples are not kept, has left its CPU because its cgroup's quota is used up.
 */
#ifndef _UAPI_SAMPDRV_SWITCH_H
#define _UAPI_SAMPDRV_SWITCH_H

#include "sampdrv.h"

/* A flag of any of these records: some before it in its ring were lost. */
#define SAMPDRV_SWITCH_AFTER_LOSS 0x2U

/* Flags of SWITCH_OUT, beside SAMPDRV_SAMPLE_KERNEL. With none, the task sleeps until woken. */
#define SAMPDRV_SWITCH_RUNNABLE 0x4U
#define SAMPDRV_SWITCH_THROTTLED 0x8U /* runnable, but its cgroup has used up its CPU quota */
#define SAMPDRV_SWITCH_UNINTERRUPTIBLE 0x10U
#define SAMPDRV_SWITCH_IO 0x20U /* it waits for a disk */
#define SAMPDRV_SWITCH_STOPPED 0x40U /* by a signal or a debugger */
/* The task has exited or left the collection, or the CPU stops taking samples. It has no stack. */
#define SAMPDRV_SWITCH_GONE 0x80U
/* It has no stack, since reading stacks has used up its share of this CPU's time. */
#define SAMPDRV_SWITCH_STACK_SKIPPED 0x200U

/* A flag of WAKING: the waker was an interrupt, and not a task. */
#define SAMPDRV_SWITCH_BY_INTERRUPT 0x100U

#define SAMPDRV_NO_SYSTEM_CALL 0xffffffffU

struct sampdrv_switch {
	struct sampdrv_record header; /* flags: SAMPDRV_SWITCH_* */
	__u64 time;
	__u64 cgroup;
	__u32 pid;
	__u32 tid;
};

/*
 * The waker need not be a target. Its fields are 0 for an interrupt, or a task outside the
 * namespace.
 */
struct sampdrv_waking {
	struct sampdrv_switch woken;
	__u64 cgroup;
	__u32 pid;
	__u32 tid;
	char process_name[16];
	char name[16];
};

#endif
