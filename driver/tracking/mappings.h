/* SPDX-License-Identifier: GPL-2.0-only */
/* Probes on the ways in which executable memory appears: mmap(), mprotect() and mremap(). */
#ifndef SAMPDRV_MAPPINGS_H
#define SAMPDRV_MAPPINGS_H

#include <linux/mm_types.h>

/* Runs in the task that made @vma, which holds the mmap lock. It must not sleep. */
typedef void sampdrv_mapping_handler(struct vm_area_struct *vma);

/* All or none. There is one set of probes, so the caller serialises these two. */
int sampdrv_mappings_attach(sampdrv_mapping_handler *handler);
void sampdrv_mappings_detach(void);

/* How often the kernel has skipped a probe since they were attached. */
unsigned long sampdrv_mappings_missed(void);

#endif
