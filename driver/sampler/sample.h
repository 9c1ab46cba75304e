/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turning a sampler's interrupt into a sample record. This is the hot path of every sampler. It
 * takes no lock, allocates nothing and does bounded work.
 */
#ifndef SAMPDRV_SAMPLE_H
#define SAMPDRV_SAMPLE_H

#include "driver/collection/cpu.h"

/*
 * Counts a sample of @source's current period as taken, and then as stored, lost or filtered. @regs
 * are the interrupted registers. Returns false if the sample was filtered.
 *
 * Context: on @cpu, in an NMI or with interrupts off. The sampler must keep calls from nesting.
 */
bool sampdrv_sample_take(struct sampdrv_cpu *cpu, struct sampdrv_source *source,
			 struct pt_regs *regs);

#endif
