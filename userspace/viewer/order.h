/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sorts a page's samples in the order of a depth-first walk of the call tree, and not by time. The
 * page adds them all up at each selection. In this order it reads its memory from end to end,
 * which is several times faster.
 */
#ifndef VIEWER_ORDER_H
#define VIEWER_ORDER_H

#include "query/sequence.h"

/*
 * Returns the indexes of @sequence's steps, to be freed, sorted by @groups[thread], stack and
 * index.
 */
NEVER_NULL uint32_t *viewer_order_steps(const struct profile_sequence *sequence,
					const uint32_t *groups);

#endif
