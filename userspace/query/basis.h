/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Chooses the basis on which two results are compared: totals, rates or shares. Two commands that
 * ran to their end each did a whole job, so their totals are compared. Any other result is a piece
 * of something longer, so only its rate means anything. The amounts come from the lead events:
 * seconds if both measure time, and otherwise counts.
 */
#ifndef QUERY_BASIS_H
#define QUERY_BASIS_H

#include "profile/query.h"

enum {
	SIDE_BEFORE,
	SIDE_AFTER,
	SIDE_COUNT
};

/* What the user asks for, with -compare-by. */
enum profile_compare_by {
	COMPARE_BY_TIME,
	COMPARE_BY_SHARE,
};

enum profile_basis_kind {
	BASIS_TOTAL,
	BASIS_PER_SECOND,
	BASIS_SHARE,
};

/* The word for each, then NULL. */
extern const char *const profile_compare_by_names[];
extern const char *const profile_basis_names[];

struct profile_basis_side {
	const struct profile_query *query;
	struct profile_cost whole; /* of the samples that passed the filter */
	double seconds; /* that were sampled: those in the range, less the pauses */
};

struct profile_basis {
	enum profile_basis_kind kind;
	bool is_time;
	struct profile_basis_side sides[SIDE_COUNT];
};

/* Returned by value, so that `profile_basis_format(...).text` can be an argument. */
struct profile_figure {
	char text[64];
};

/* Both queries have been replayed, and must outlast @basis. */
void profile_basis_init(struct profile_basis *basis, const struct profile_query *before,
			const struct profile_query *after, enum profile_compare_by by);

/* What @cost comes to on that side: an amount, a rate or a percentage. NAN if there is none. */
double profile_basis_value(const struct profile_basis *basis, size_t side,
			   const struct profile_cost *cost);

/* Of such values: "s", "s/s", "events", "events/s" or "%". */
const char *profile_basis_unit(const struct profile_basis *basis);

/* A value for people, with its unit and perhaps a plus sign. NAN gives "-". */
struct profile_figure profile_basis_format(const struct profile_basis *basis, double value,
					   bool with_sign);

/* Why it is of that kind, as in "both commands ran to their end". It is to be freed. */
NEVER_NULL char *profile_basis_reason(const struct profile_basis *basis);

/* What is compared and why, as in "total CPU time, as both ...". It is to be freed. */
NEVER_NULL char *profile_basis_describe(const struct profile_basis *basis);

#endif
