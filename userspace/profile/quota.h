/* SPDX-License-Identifier: GPL-2.0-only */
/* What CPU quotas did to the targets. */
#ifndef PROFILE_QUOTA_H
#define PROFILE_QUOTA_H

#include "naming/names.h"
#include "profile/span.h"

#define PROFILE_MAX_QUOTA_RECORDS 1000000

/* Texts are interned. Zeroed, it is empty. */
struct profile_quotas {
	struct result_quota *items;
	size_t count;
	size_t capacity;
};

void profile_quotas_deinit(struct profile_quotas *quotas);
void profile_quotas_add(struct profile_quotas *quotas, struct names *names,
			const struct result_quota *quota);

/* One total for each cgroup, of the records in @range; the most throttled first. */
struct profile_quotas profile_quotas_total(const struct profile_quotas *quotas,
					   const struct profile_span *span,
					   struct profile_range range);

#endif
