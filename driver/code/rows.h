/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rows of an unwind table, as uapi/sampdrv_stack.h defines them: checking them, and finding the
 * rule for an offset. Both functions are pure, and safe in any context. This is plain C, so that it
 * also builds into the tests on the host.
 */
#ifndef SAMPDRV_ROWS_H
#define SAMPDRV_ROWS_H

#ifndef __KERNEL__
#include <stdbool.h>
#endif

#include "uapi/sampdrv_stack.h"

/* Whether there is at least one row, the offsets rise, and each rule is well formed. */
bool sampdrv_rows_are_valid(const struct sampdrv_row *rows, __u32 count);

/* Returns the rule that holds at @offset in the file. The rows must be valid. */
struct sampdrv_rule sampdrv_rows_search(const struct sampdrv_row *rows, __u32 count, __u64 offset);

#endif
