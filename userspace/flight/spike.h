/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Detects a spike from successive readings of CPU time: a stretch in which use stays above a share
 * of what is allowed. A short dip does not end it.
 */
#ifndef FLIGHT_SPIKE_H
#define FLIGHT_SPIKE_H

#include "record/plan.h"

/* Zeroed, it has had no reading. */
struct spike {
	uint64_t time; /* of the last reading */
	uint64_t usage;
	uint64_t since; /* the start of the stretch above the share, or 0 */
	double excess; /* how far that stretch is above it, summed over its time */
	bool reported; /* and it has not ended since */
	uint64_t last_high;
};

/*
 * Takes the CPU time @usage that had been used by @time, of an allowance of @cpus. Returns true
 * once for each spike, when it has lasted for the rule's duration.
 */
bool spike_update(struct spike *spike, const struct spike_rule *rule, uint64_t time, uint64_t usage,
		  double cpus);

#endif
