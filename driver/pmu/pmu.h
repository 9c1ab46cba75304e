/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_PMU_H
#define SAMPDRV_PMU_H

#include "driver/sampler/sampler.h"

extern const struct sampdrv_sampler_ops sampdrv_pmu_sampler;

#endif
