/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The timer sampler, for machines without a usable PMU. Each CPU has a pinned hrtimer, which takes
 * a sample in hard interrupt context. It cannot see into code that runs with interrupts off.
 */
#ifndef SAMPDRV_TIMER_H
#define SAMPDRV_TIMER_H

#include "driver/sampler/sampler.h"

extern const struct sampdrv_sampler_ops sampdrv_timer_sampler;

#endif
