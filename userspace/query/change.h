/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tests whether a figure differs between two results by more than sampling noise, and matches
 * functions between two results.
 */
#ifndef QUERY_CHANGE_H
#define QUERY_CHANGE_H

#include "query/basis.h"

/* In the unit of a basis. Where a side has no value, the figures that rest on it are NAN. */
struct profile_change {
	double values[SIDE_COUNT];
	double difference; /* after, less before */
	double margin; /* three standard errors */
	bool is_noise; /* the difference is within the margin */
};

struct profile_change profile_change_of(const struct profile_basis *basis,
					const struct profile_cost costs[SIDE_COUNT]);

/* The same for all that passed the filter. */
struct profile_change profile_change_of_whole(const struct profile_basis *basis);

/* The difference as a percentage of the value before, or NAN. */
double profile_change_percent(const struct profile_change *change);

/* As in "1.000s before, 1.500s after: +0.500s (+50.0%)". It is to be freed. */
NEVER_NULL char *profile_change_describe(const struct profile_basis *basis,
					 const struct profile_change *change);

/* Whether @other has the very same file, so that addresses and lines mean the same in both. */
bool profile_has_same_file(const struct profile *other, const struct profile_module *module);

/* What a comparison with @other calls it. */
const char *profile_common_name(const struct profile_function *function,
				const struct profile *other);

/* Refuses results whose lead events do not measure the same thing. */
MUST_CHECK struct error *profile_check_comparable(const struct profile_query *before,
						  const struct profile_query *after);

#endif
