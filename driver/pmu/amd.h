/* SPDX-License-Identifier: GPL-2.0-only */
/* AMD's counters: the four legacy ones, the six core counters, and PerfMonV2's global registers. */
#ifndef SAMPDRV_PMU_AMD_H
#define SAMPDRV_PMU_AMD_H

#include "driver/pmu/layout.h"
#include "uapi/sampdrv.h"

/* Describes the CPU that it runs on, or returns why it cannot be used. Does not sleep. */
enum sampdrv_refusal sampdrv_amd_describe(struct sampdrv_pmu_layout *layout);

#endif
