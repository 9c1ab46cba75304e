// SPDX-License-Identifier: GPL-2.0-only
#include "query/basis.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"

/* The collector's reasons for stopping, as results hold them. */
#define COMMAND_ENDED "the command ended"
#define COMMAND_FAILED "the command failed with status "

const char *const profile_compare_by_names[] = { "time", "share", NULL };
const char *const profile_basis_names[] = { "total", "per-second", "share", NULL };

static bool has_failed(const struct profile *profile)
{
	return text_starts_with(profile->end_reason ?: "", COMMAND_FAILED);
}

/* What keeps the replayed samples from being those of a whole command, or NULL. */
static const char *shortfall_of(const struct profile_query *query)
{
	const struct profile *profile = query->profile;
	const struct profile_extent *extent = &profile->extent;

	if (!profile_is_complete(profile))
		return "is incomplete";
	if (strcmp(profile->end_reason ?: "", COMMAND_ENDED) != 0 && !has_failed(profile))
		return "is not of a command that ran to its end";
	if (extent->start > profile->run->start_time)
		return "holds only the end of its command";
	if (extent->pauses.count)
		return "was paused";
	if (query->range.begin || query->range.end < extent->length)
		return "is cut by -time-filter";
	return NULL;
}

static struct profile_basis_side side_of(const struct profile_query *query)
{
	uint64_t paused = profile_extent_paused(&query->profile->extent, query->range);

	return (struct profile_basis_side){
		query, profile_cost_of_counts(&query->metrics, query->totals),
		(double)(query->range.end - query->range.begin - paused) / SECOND
	};
}

void profile_basis_init(struct profile_basis *basis, const struct profile_query *before,
			const struct profile_query *after, enum profile_compare_by by)
{
	*basis = (struct profile_basis){ BASIS_TOTAL,
					 before->metrics.lead_is_time &&
						 after->metrics.lead_is_time,
					 { side_of(before), side_of(after) } };
	if (by == COMPARE_BY_SHARE)
		basis->kind = BASIS_SHARE;
	else if (shortfall_of(before) || shortfall_of(after))
		basis->kind = BASIS_PER_SECOND;
}

double profile_basis_value(const struct profile_basis *basis, size_t side,
			   const struct profile_cost *cost)
{
	const struct profile_basis_side *own = &basis->sides[side];
	double amount = basis->is_time ? profile_seconds(&own->query->metrics, cost->ticks) :
					 (double)cost->weight;

	if (basis->kind == BASIS_SHARE)
		return profile_percent(cost->weight, own->whole.weight);
	if (basis->kind == BASIS_PER_SECOND)
		return own->seconds > 0 ? amount / own->seconds : NAN;
	return amount;
}

const char *profile_basis_unit(const struct profile_basis *basis)
{
	if (basis->kind == BASIS_SHARE)
		return "%";
	if (basis->kind == BASIS_PER_SECOND)
		return basis->is_time ? "s/s" : "events/s";
	return basis->is_time ? "s" : "events";
}

static void format_count(struct profile_figure *figure, const char *sign, double count,
			 const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T" };
	size_t prefix = 0;

	for (; prefix + 1 < ARRAY_SIZE(prefixes) && count >= 1000; prefix++)
		count /= 1000;
	snprintf(figure->text, sizeof(figure->text), "%s%.*f%s%s", sign, (prefix || *unit) ? 2 : 0,
		 count, prefixes[prefix], unit);
}

struct profile_figure profile_basis_format(const struct profile_basis *basis, double value,
					   bool with_sign)
{
	const char *sign = value < 0 ? "-" : (with_sign ? "+" : "");
	bool is_rate = basis->kind == BASIS_PER_SECOND;
	struct profile_figure figure = { "-" };

	if (isnan(value))
		return figure;
	value = fabs(value);
	if (basis->kind == BASIS_SHARE)
		snprintf(figure.text, sizeof(figure.text), "%s%.2f%s", sign, value,
			 with_sign ? "" : "%");
	else if (!basis->is_time)
		format_count(&figure, sign, value, is_rate ? "/s" : "");
	else if (is_rate)
		snprintf(figure.text, sizeof(figure.text), "%s%.1fms/s", sign, value * 1000);
	else
		snprintf(figure.text, sizeof(figure.text), "%s%.3fs", sign, value);
	return figure;
}

char *profile_basis_reason(const struct profile_basis *basis)
{
	const struct profile_query *before = basis->sides[SIDE_BEFORE].query;
	const struct profile_query *after = basis->sides[SIDE_AFTER].query;
	const struct profile_query *partial = shortfall_of(before) ? before : after;
	const struct profile_query *failed = has_failed(after->profile) ? after : before;

	if (basis->kind == BASIS_SHARE)
		return xstrdup("-compare-by asks for that");
	if (basis->kind == BASIS_PER_SECOND)
		return xasprintf("'%s' %s", partial->profile->reader.path, shortfall_of(partial));
	if (has_failed(failed->profile))
		return xasprintf("both commands ran to their end, though in '%s' %s",
				 failed->profile->reader.path, failed->profile->end_reason);
	return xstrdup("both commands ran to their end");
}

char *profile_basis_describe(const struct profile_basis *basis)
{
	const struct profile_query *after = basis->sides[SIDE_AFTER].query;
	const char *event = after->metrics.lead_event->name ?: "events";
	const char *what = basis->is_time ? "CPU time" : event;
	AUTO_FREE char *reason = profile_basis_reason(basis);

	if (basis->kind == BASIS_SHARE)
		return xasprintf("shares of %s, as %s", what, reason);
	if (basis->kind == BASIS_PER_SECOND)
		return xasprintf("%s for each second, as %s", what, reason);
	return xasprintf("total %s, as %s", what, reason);
}
