/* SPDX-License-Identifier: GPL-2.0-only */
/* What CPU quotas did to the targets. */
#ifndef PROFILE_QUOTA_H
#define PROFILE_QUOTA_H

#include "naming/names.h"
#include "profile/extent.h"

#define PROFILE_MAX_QUOTA_RECORDS 1000000

/* One RESULT_TRACK_QUOTA, or a sum of them. Texts are interned. */
struct profile_quota {
	uint64_t time;
	uint64_t quota;
	uint64_t period;
	uint64_t periods;
	uint64_t throttled_periods;
	uint64_t throttled_time;
	const char *path;
	const char *container_name; /* or "" */
};

/* Zeroed, it is empty. */
NAMED_VECTOR(profile_quotas, struct profile_quota);

void profile_quotas_add(struct profile_quotas *quotas, struct names *names,
			const struct result_label *label, const struct result_track_event *event);

/* One total for each cgroup, of the records in @range; the most throttled first. To be freed. */
struct profile_quotas profile_quotas_total(const struct profile_quotas *quotas,
					   const struct profile_extent *extent,
					   struct profile_range range);

#endif
