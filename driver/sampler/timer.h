/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_TIMER_H
#define SAMPDRV_TIMER_H

#include "driver/sampler/sampler.h"

extern const struct sampdrv_sampler_ops sampdrv_timer_sampler;

#endif
