/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The limit on open files. Targets decide how many descriptors runsa holds, such as one for each
 * thread's event, so those must leave some for writing the result.
 */
#ifndef PROCFS_DESCRIPTORS_H
#define PROCFS_DESCRIPTORS_H

#include <stdbool.h>

/* As far as the hard limit. A command that was prepared before this keeps its own. */
void descriptors_raise_limit(void);

/* Whether enough are left if the new descriptor @fd is kept. */
bool descriptors_have_room(int fd);

#endif
