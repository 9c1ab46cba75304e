/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The order of a page's samples: as in a walk of the call tree, and not by time. The page adds them
 * all up at each selection, and this way goes through its memory from end to end, several times faster.
 */
#ifndef VIEWER_ORDER_H
#define VIEWER_ORDER_H

#include "query/sequence.h"

/* The numbers of @sequence's steps, to be freed: by @groups[thread], by stack, then as they were. */
NEVER_NULL uint32_t *viewer_order_steps(const struct profile_sequence *sequence,
					const uint32_t *groups);

#endif
