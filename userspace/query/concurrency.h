/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Measures for how long each number of threads ran at once, as a histogram for all threads and one
 * for each group of them.
 */
#ifndef QUERY_CONCURRENCY_H
#define QUERY_CONCURRENCY_H

#include "query/group_by.h"

struct profile_histogram {
	const struct profile_value *values; /* of its group, once settled */
	VECTOR(uint64_t) times; /* by the number of running threads */
	size_t running;
	uint64_t since;
	double average; /* once settled; NAN if no time was observed */
};

/* Set the grouping, which has only columns of threads, and zero the rest. */
struct profile_concurrency {
	struct profile_grouping grouping;
	struct profile_histogram all;
	DICT(struct profile_histogram) groups; /* once settled, the busiest first */
};

void profile_concurrency_deinit(struct profile_concurrency *concurrency);

/* Every start must be followed by the stop of the same @thread. */
void profile_concurrency_add(struct profile_concurrency *concurrency,
			     const struct profile_thread *thread, bool starts, uint64_t now);
void profile_concurrency_settle(struct profile_concurrency *concurrency, uint64_t now);

#endif
