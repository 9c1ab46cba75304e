/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Builds the driver's mapping records from a line of /proc/PID/maps or from perf's MMAP2. It adds
 * what perf does not report: the file's size and times, which identify its content, and whether
 * memory may be a copy of a file's code.
 */
#ifndef SAMPLER_PERF_PROC_H
#define SAMPLER_PERF_PROC_H

#include "procfs/maps.h"
#include "sampler/sampler.h"

/*
 * Yields @mapping with its flags and its file's stamp. @model has the time, the task, its address
 * space and any generation. @maps is what @mapping is a line of, or NULL.
 */
void proc_yield_mapping(const struct sampdrv_mapping *model, const struct proc_mapping *mapping,
			const struct proc_maps *maps, struct record_sink *sink);

/* Yields each executable mapping of the task. */
void proc_yield_mappings(const struct sampdrv_mapping *model, struct record_sink *sink);

#endif
