/* SPDX-License-Identifier: GPL-2.0-only */
/* Intel's architectural performance monitoring, versions 2 to 5. */
#ifndef SAMPDRV_PMU_INTEL_H
#define SAMPDRV_PMU_INTEL_H

#include "driver/pmu/layout.h"
#include "uapi/sampdrv.h"

/* Describes the CPU that it runs on, or returns why it cannot be used. Does not sleep. */
enum sampdrv_refusal sampdrv_intel_describe(struct sampdrv_pmu_layout *layout);

#endif
