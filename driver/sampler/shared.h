/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_SHARED_H
#define SAMPDRV_SHARED_H

#include "driver/sampler/sampler.h"

extern const struct sampdrv_sampler_ops sampdrv_shared_sampler;

#endif
