// SPDX-License-Identifier: GPL-2.0-only
#include "query/change.h"

#include <math.h>

/* A table has many rows, and at two standard errors every twentieth would seem to have changed. */
#define STANDARD_ERRORS 3

/*
 * The standard deviation of a time from one run to the next, as a part of that time. Caches, clock
 * speeds and neighbours cause it, so more samples do not reduce it. web/change.js has the same.
 */
#define RUN_VARIATION 0.02

static double square(double value)
{
	return value * value;
}

/*
 * The binomial variance, after Agresti and Caffo: one more sample is counted in the part and one
 * outside, since a part that had none is not known to have none.
 */
static double share_variance(const struct profile_basis *basis, const struct profile_cost *costs)
{
	double variance = 0;

	for (size_t side = 0; side < SIDE_COUNT; side++) {
		double samples = (double)basis->sides[side].whole.samples + 2;
		double part = ((double)costs[side].samples + 1) / samples;

		variance += square(100) * part * (1 - part) / samples;
	}
	return variance;
}

/* What one sample adds to the value. A cost without samples, even one with weight, goes by the period. */
static double step_of(const struct profile_basis *basis, size_t side,
		      const struct profile_cost *cost)
{
	uint64_t period = basis->sides[side].query->metrics.lead_event->period;

	if (cost->samples)
		return profile_basis_value(basis, side, cost) / (double)cost->samples;
	return profile_basis_value(basis, side, &(struct profile_cost){ 1, period, period });
}

/*
 * Samples arrive as a Poisson count, so a value's variance is that value times its step. If nothing
 * has changed, both sides estimate one value, and pooling them comes to each value times the other
 * side's step. A squared step is the one more sample that a part may just have missed.
 */
static double amount_variance(const struct profile_basis *basis, const struct profile_cost *costs,
			      const double *values)
{
	double variance = 0;

	for (size_t side = 0; side < SIDE_COUNT; side++) {
		double step = step_of(basis, side, &costs[side]);

		variance += step * (values[!side] + step) + square(RUN_VARIATION * values[side]);
	}
	return variance;
}

struct profile_change profile_change_of(const struct profile_basis *basis,
					const struct profile_cost costs[SIDE_COUNT])
{
	struct profile_change change = { .margin = NAN, .is_noise = true };

	for (size_t side = 0; side < SIDE_COUNT; side++)
		change.values[side] = profile_basis_value(basis, side, &costs[side]);
	change.difference = change.values[SIDE_AFTER] - change.values[SIDE_BEFORE];
	if (isnan(change.difference))
		return change;
	change.margin = STANDARD_ERRORS *
			sqrt(basis->kind == BASIS_SHARE ?
				     share_variance(basis, costs) :
				     amount_variance(basis, costs, change.values));
	change.is_noise = fabs(change.difference) <= change.margin;
	return change;
}

struct profile_change profile_change_of_whole(const struct profile_basis *basis)
{
	return profile_change_of(basis, (struct profile_cost[]){ basis->sides[SIDE_BEFORE].whole,
								 basis->sides[SIDE_AFTER].whole });
}

double profile_change_percent(const struct profile_change *change)
{
	double before = change->values[SIDE_BEFORE];

	return before > 0 ? 100 * change->difference / before : NAN;
}

char *profile_change_describe(const struct profile_basis *basis,
			      const struct profile_change *change)
{
	double percent = profile_change_percent(change);
	bool has_percent = basis->kind != BASIS_SHARE && !isnan(percent);
	AUTO_FREE char *relative = has_percent ? xasprintf(" (%+.1f%%)", percent) : NULL;

	return xasprintf("%s before, %s after: %s%s%s",
			 profile_basis_format(basis, change->values[SIDE_BEFORE], false).text,
			 profile_basis_format(basis, change->values[SIDE_AFTER], false).text,
			 profile_basis_format(basis, change->difference, true).text, relative ?: "",
			 change->is_noise ? ", within noise" : "");
}

bool profile_has_same_file(const struct profile *other, const struct profile_module *module)
{
	vector_for_each(each, &other->code.modules)
		if (*module->hash && !strcmp(module->hash, (*each)->hash))
			return true;
	return false;
}

const char *profile_common_name(const struct profile_function *function,
				const struct profile *other)
{
	return function->named || profile_has_same_file(other, function->module) ? function->name :
										   "[unnamed]";
}

struct error *profile_check_comparable(const struct profile_query *before,
				       const struct profile_query *after)
{
	const uint32_t modes = RESULT_EVENT_USER | RESULT_EVENT_KERNEL;
	const struct result_event *a = before->metrics.lead_event, *b = after->metrics.lead_event;

	if (!a->name || !b->name || !strcasecmp(a->name, b->name))
		return NULL;
	if ((a->flags & modes) == (b->flags & modes) &&
	    ((*a->role && !strcmp(a->role, b->role)) ||
	     (before->metrics.lead_is_time && after->metrics.lead_is_time)))
		return NULL;
	return error_remedy(
		error_new("'%s' samples %s and '%s' samples %s, so they cannot be compared",
			  before->profile->reader.path, a->name, after->profile->reader.path,
			  b->name),
		"collect both with the same first event");
}
