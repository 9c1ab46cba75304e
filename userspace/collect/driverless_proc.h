/* SPDX-License-Identifier: GPL-2.0-only */
/* Mapping records, with what /proc knows and perf does not report. */
#ifndef COLLECT_DRIVERLESS_PROC_H
#define COLLECT_DRIVERLESS_PROC_H

#include "collect/sampler.h"

/*
 * Yields @mapping, whose addresses, task and file identity are set, with its flags, path and stamp.
 * @path is as the kernel shows it.
 */
void proc_yield_mapping(const struct sampdrv_mapping *mapping, const char *path, bool is_shared,
			struct record_sink *sink);

/* Yields each executable mapping of a task. @model has the time, the task and its address space. */
void proc_yield_mappings(const struct sampdrv_mapping *model, struct record_sink *sink);

#endif
