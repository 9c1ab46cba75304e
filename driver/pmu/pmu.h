/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The pmu sampler, which programs the performance counters itself and takes samples in their NMI.
 * It reserves all counters in the way that perf does, so only one such collection exists at a time,
 * and perf has no hardware events meanwhile.
 *
 *  pmu.c       reserves the counters, and rotates events that do not fit together
 *  plan.c      assigns events to counters
 *  counters.c  saves, programs and restores the registers
 *  nmi.c       handles the interrupt
 *  intel.c     describes the hardware, as does amd.c
 */
#ifndef SAMPDRV_PMU_H
#define SAMPDRV_PMU_H

#include "driver/sampler/sampler.h"

extern const struct sampdrv_sampler_ops sampdrv_pmu_sampler;

#endif
