/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The samplers that sampdrv.ko provides: pmu, shared and timer. The driver's records need no
 * translation, so this only configures a collection through the device's ioctls and reads its
 * rings.
 */
#ifndef SAMPLER_DRIVER_DRIVER_H
#define SAMPLER_DRIVER_DRIVER_H

#include "sampler/sampler.h"

/* For pmu, this pauses the NMI watchdog if that is in the way, until the sampler is destroyed. */
MUST_CHECK struct error *driver_open(enum sampler_kind kind, const struct sampler_request *request,
				     struct sampler **sampler);

/* The largest rings, up to @most bytes each, that leave all CPUs' together within bounds. */
size_t driver_default_ring_size(size_t most);
size_t driver_default_table_memory(void);

#endif
