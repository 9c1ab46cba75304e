/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The sideband tells only of changes, so at the start and after a loss the driver is asked for the
 * threads and mappings that exist. It does not wait for a locked address space, and such a one is
 * asked for again at later drains. A zeroed listing has nothing left to ask for.
 */
#ifndef SAMPLER_DRIVER_LISTING_H
#define SAMPLER_DRIVER_LISTING_H

#include "base/vector.h"
#include "sampler/sampler.h"

struct listed_thread {
	uint64_t address_space;
	uint32_t tid;
};

/* The threads whose address spaces were locked. */
NAMED_VECTOR(listing, struct listed_thread);

MUST_CHECK struct error *listing_run(struct listing *listing, int device, struct record_sink *sink);

/* Tries once more for the address spaces that were locked. */
void listing_continue(struct listing *listing, int device, struct record_sink *sink);

#endif
