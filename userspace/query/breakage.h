/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts how many of a query's stacks are whole, and where and why the others broke off. */
#ifndef QUERY_BREAKAGE_H
#define QUERY_BREAKAGE_H

#include "profile/query.h"

struct profile_break {
	const struct profile_ending *ending;
	uint64_t samples;
	const struct profile_module *module; /* where most of them ended */
	uint64_t module_samples;
	const char *remedy;
};

/* Counts are of the samples of all events. */
struct profile_breakage {
	uint64_t samples; /* for which callers were asked */
	uint64_t whole;
	struct profile_break breaks[PROFILE_ENDING_COUNT]; /* the most common first */
	size_t count;
};

void profile_breakage_init(struct profile_breakage *breakage, const struct profile_query *query);

#endif
