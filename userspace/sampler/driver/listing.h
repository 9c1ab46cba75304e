/* SPDX-License-Identifier: GPL-2.0-only */
/* Asking the driver for the tasks and mappings that exist. A zeroed listing has nothing left. */
#ifndef SAMPLER_DRIVER_LISTING_H
#define SAMPLER_DRIVER_LISTING_H

#include "base/vector.h"
#include "sampler/sampler.h"

struct listed_thread {
	uint64_t address_space;
	uint32_t tid;
};

struct listing {
	VECTOR(struct listed_thread) waiting; /* their address spaces were locked */
};

MUST_CHECK struct error *listing_run(struct listing *listing, int device, struct record_sink *sink);

/* Tries once more for the address spaces that were locked. */
void listing_continue(struct listing *listing, int device, struct record_sink *sink);
void listing_deinit(struct listing *listing);

#endif
