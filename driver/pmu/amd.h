/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_PMU_AMD_H
#define SAMPDRV_PMU_AMD_H

#include "driver/pmu/layout.h"
#include "uapi/sampdrv.h"

enum sampdrv_refusal sampdrv_amd_describe(struct sampdrv_pmu_layout *layout);

#endif
