/* SPDX-License-Identifier: GPL-2.0-only */
/* Turning an interrupt into a sample. It takes no lock and allocates nothing. */
#ifndef SAMPDRV_SAMPLE_H
#define SAMPDRV_SAMPLE_H

#include "driver/collection/cpu.h"

/*
 * Counts a sample of @source's current run as taken, and then as stored, lost or filtered. Returns
 * false if it was filtered. Runs on @cpu, in an NMI or with interrupts off, and must not nest.
 */
bool sampdrv_sample_take(struct sampdrv_cpu *cpu, struct sampdrv_source *source,
			 struct pt_regs *regs);

#endif
