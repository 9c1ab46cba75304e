/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether a share differs between two results by more than sampling alone would make it. */
#ifndef PROFILE_CHANGE_H
#define PROFILE_CHANGE_H

#include "profile/profile.h"

/* In percentage points. All are NAN if either result has no weight. */
struct profile_change {
	double points; /* after, less before */
	double margin; /* three standard errors */
	bool is_noise; /* the change is within the margin */
};

struct profile_share {
	struct profile_count part;
	struct profile_count whole;
};

struct profile_change profile_change_between(struct profile_share before,
					     struct profile_share after);

/* What a comparison with @other calls it. An address names the same code only in the very same file. */
const char *profile_common_name(const struct profile_function *function,
				const struct profile *other);

/* Refuses results whose lead events do not measure the same thing. */
MUST_CHECK struct error *profile_check_comparable(const struct profile *before,
						  const struct profile *after);

#endif
