/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_PMU_INTEL_H
#define SAMPDRV_PMU_INTEL_H

#include "driver/pmu/layout.h"
#include "uapi/sampdrv.h"

/* These describe the CPU that they run on, or say why they will not. */
enum sampdrv_refusal sampdrv_intel_describe(struct sampdrv_pmu_layout *layout);

#endif
