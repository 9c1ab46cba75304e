/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding processes by name. */
#ifndef TARGET_PROCESS_NAMES_H
#define TARGET_PROCESS_NAMES_H

#include "base/error.h"
#include "procfs/proc.h"

/*
 * Appends every living process but this one whose comm, argv[0] or executable is @name, with or
 * without its directory. If there is none, the error lists the names that come nearest.
 */
MUST_CHECK struct error *process_names_find(const char *name, struct proc_ids *pids);

#endif
