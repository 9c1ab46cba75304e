/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The shared sampler, which leaves the counters to the kernel's perf and so works beside perf's
 * other users. It opens a kernel counter for each event on each CPU, and takes a sample in that
 * counter's overflow handler, which usually runs in perf's NMI.
 */
#ifndef SAMPDRV_SHARED_H
#define SAMPDRV_SHARED_H

#include "driver/sampler/sampler.h"

extern const struct sampdrv_sampler_ops sampdrv_shared_sampler;

#endif
