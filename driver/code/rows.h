/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_ROWS_H
#define SAMPDRV_ROWS_H

#ifndef __KERNEL__
#include <stdbool.h>
#endif

#include "uapi/sampdrv_stack.h"

/* Only rows that pass this may be searched. */
bool sampdrv_rows_are_valid(const struct sampdrv_row *rows, __u32 count);
struct sampdrv_rule sampdrv_rows_search(const struct sampdrv_row *rows, __u32 count, __u64 offset);

#endif
