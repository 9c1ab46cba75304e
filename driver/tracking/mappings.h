/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Probes on the ways in which executable memory appears. No tracepoint reports a finished mapping.
 * The kernel calls perf_event_mmap() for those that exec, mmap() and mprotect() make, whether or
 * not perf is in use, so that has a kprobe. It does not call it when mremap() moves or extends a
 * mapping. By the time that system call returns it has dropped the mmap lock, which a probe cannot
 * wait for, so two functions that it calls under the lock are probed instead.
 */
#ifndef SAMPDRV_MAPPINGS_H
#define SAMPDRV_MAPPINGS_H

#include <linux/mm_types.h>

/*
 * Runs in the task that made @vma, which holds the mmap lock. Preemption is off and interrupts may
 * be, so it must not sleep or wait for another CPU.
 */
typedef void sampdrv_mapping_handler(struct vm_area_struct *vma);

/*
 * Attaches all probes or none. There is one set of them, so the caller serialises these two. Both
 * sleep, and the handler is no longer running when detaching returns.
 */
int sampdrv_mappings_attach(sampdrv_mapping_handler *handler);
void sampdrv_mappings_detach(void);

/* How often the kernel has skipped a probe since they were attached. Any context. */
unsigned long sampdrv_mappings_missed(void);

#endif
