// SPDX-License-Identifier: GPL-2.0-only
#include "profile/change.h"

#include <math.h>

#include "profile/metric.h"

/* A table has many rows, and at two standard errors every twentieth would seem to have changed. */
#define STANDARD_ERRORS 3

/*
 * The binomial variance, after Agresti and Caffo: one more sample is counted in the part and one
 * outside, since a part that had none is not known to have none.
 */
static double variance_of(struct profile_share share)
{
	double samples = (double)share.whole.samples + 2;
	double part = ((double)share.part.samples + 1) / samples;

	return part * (1 - part) / samples;
}

struct profile_change profile_change_between(struct profile_share before,
					     struct profile_share after)
{
	double points = profile_percent(after.part.weight, after.whole.weight) -
			profile_percent(before.part.weight, before.whole.weight);
	double margin = 100 * STANDARD_ERRORS * sqrt(variance_of(before) + variance_of(after));

	if (isnan(points))
		return (struct profile_change){ NAN, NAN, true };
	return (struct profile_change){ points, margin, fabs(points) <= margin };
}

static bool leads_with_time(const struct profile *profile)
{
	struct profile_metrics metrics;

	profile_metrics_init(&metrics, profile);
	return profile_measures_time(&metrics, metrics.lead);
}

const char *profile_common_name(const struct profile_function *function,
				const struct profile *other)
{
	const char *hash = function->module->hash;

	if (function->named)
		return function->name;
	vector_for_each(module, &other->code.modules) {
		if (*hash && !strcmp(hash, (*module)->hash))
			return function->name;
	}
	return "[unnamed]";
}

struct error *profile_check_comparable(const struct profile *before, const struct profile *after)
{
	const uint32_t modes = RESULT_EVENT_USER | RESULT_EVENT_KERNEL;
	const struct result_event *a = &before->run->events[profile_lead_event(before)];
	const struct result_event *b = &after->run->events[profile_lead_event(after)];

	if (!before->run->event_count || !after->run->event_count || !strcasecmp(a->name, b->name))
		return NULL;
	if ((a->flags & modes) == (b->flags & modes) &&
	    ((*a->role && !strcmp(a->role, b->role)) ||
	     (leads_with_time(before) && leads_with_time(after))))
		return NULL;
	return error_remedy(
		error_new("'%s' samples %s and '%s' samples %s, so they cannot be compared",
			  before->reader.path, a->name, after->reader.path, b->name),
		"collect both with the same first event");
}
