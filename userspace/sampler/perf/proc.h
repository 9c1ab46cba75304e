/* SPDX-License-Identifier: GPL-2.0-only */
/* Mapping records, with what /proc knows and perf does not report. */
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
