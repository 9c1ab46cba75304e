/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lists what a reader must know before trusting a query's figures: losses, estimates, damage and
 * missing names. Every report and export repeats these warnings.
 */
#ifndef QUERY_WARNING_H
#define QUERY_WARNING_H

#include "profile/query.h"

/* The sampler, why it was chosen, and whether its counters were real; to be freed. */
NEVER_NULL char *profile_describe_sampler(const struct profile *profile);

/* Whether the sampler is other than the one a reader would assume. */
bool profile_sampler_needs_label(const struct profile *profile);

/* After a replay: appends a phrase for each loss, estimate, damage and note. */
void profile_list_warnings(const struct profile_query *query, struct strings *warnings);

#endif
