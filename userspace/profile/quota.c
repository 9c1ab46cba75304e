// SPDX-License-Identifier: GPL-2.0-only
#include "profile/quota.h"

#include <string.h>

#include "base/map.h"
#include "result/reader.h"

#define MAX_LOOKS 1024

/* The quota and the name are the latest known. */
static void add_to(struct profile_quota *total, const struct profile_quota *part)
{
	struct profile_quota sum = *part;

	sum.periods = MIN(total->periods + part->periods, RESULT_MAX_COUNT);
	sum.throttled_periods = MIN(total->throttled_periods + part->throttled_periods,
				    RESULT_MAX_COUNT);
	sum.throttled_time = MIN(total->throttled_time + part->throttled_time, RESULT_MAX_COUNT);
	if (total->path && !*part->container_name)
		sum.container_name = total->container_name;
	*total = sum;
}

static uint64_t count_of(const struct result_track_event *event, enum result_quota_argument index)
{
	return index < event->argument_count &&
			       event->arguments[index].type == RESULT_ARGUMENT_COUNT ?
		       MIN(event->arguments[index].count, RESULT_MAX_COUNT) :
		       0;
}

/* Beyond the limit a record joins its cgroup's last, which keeps the totals and blurs the times. */
void profile_quotas_add(struct profile_quotas *quotas, struct names *names,
			const struct result_label *label, const struct result_track_event *event)
{
	const struct profile_quota kept = {
		event->end,
		count_of(event, RESULT_QUOTA_LIMIT),
		count_of(event, RESULT_QUOTA_PERIOD),
		count_of(event, RESULT_QUOTA_PERIODS),
		count_of(event, RESULT_QUOTA_THROTTLED_PERIODS),
		count_of(event, RESULT_QUOTA_THROTTLED_TIME),
		names_intern(names, label->domain),
		names_intern(names, label->name),
	};

	if (!kept.period)
		return;
	for (size_t back = 1; quotas->count >= PROFILE_MAX_QUOTA_RECORDS && back <= MAX_LOOKS;
	     back++) {
		if (quotas->items[quotas->count - back].path == kept.path) {
			add_to(&quotas->items[quotas->count - back], &kept);
			return;
		}
	}
	if (quotas->count < PROFILE_MAX_QUOTA_RECORDS + MAX_LOOKS)
		vector_push(quotas, kept);
}

static int compare_throttling(const void *first, const void *second)
{
	const struct profile_quota *a = first, *b = second;

	return ORDER(b->throttled_time, a->throttled_time) ?: strcmp(a->path, b->path);
}

struct profile_quotas profile_quotas_total(const struct profile_quotas *quotas,
					   const struct profile_extent *extent,
					   struct profile_range range)
{
	CLEANUP(map_free_values) struct map by_path = {};
	struct profile_quotas totals = {};

	vector_for_each(quota, quotas)
		if (profile_extent_includes(extent, range,
					    profile_extent_offset(extent, quota->time)))
			add_to(map_obtain(&by_path, (uintptr_t)quota->path, sizeof(*quota),
					  SIZE_MAX),
			       quota);
	map_for_each(slot, &by_path)
		vector_push(&totals, *(struct profile_quota *)slot->value);
	vector_sort(&totals, compare_throttling);
	return totals;
}
