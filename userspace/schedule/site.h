/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A site is a place where threads waited: a whole stack with names, kept once however many waits
 * have it. A result's own stacks last only for their segment, but a wait can be longer than that.
 */
#ifndef SCHEDULE_SITE_H
#define SCHEDULE_SITE_H

#include "profile/query.h"

struct profile_site {
	struct profile_stack *stack; /* in one piece; its "leaf" is the frame that chose to wait */
	const char *text; /* folded and interned; NULL if there is no stack */
};

struct profile_sites {
	struct profile_query *query;
	struct profile_site *none; /* for a wait whose stack was not recorded */
	struct profile_site *earlier; /* for a wait that began before the recording */
	DICT(struct profile_site *) all;
	VECTOR(struct result_frame) frames;
	struct map spellings; /* of names in a folded stack, by the names' addresses */
	size_t size;
	bool overflowed; /* there were too many, and the rest became @none */
};

void profile_sites_init(struct profile_sites *sites, struct profile_query *query);
void profile_sites_deinit(struct profile_sites *sites);

/* The site lasts as long as @sites. */
NEVER_NULL struct profile_site *profile_sites_find(struct profile_sites *sites,
						   const struct profile_stack *stack);

#endif
