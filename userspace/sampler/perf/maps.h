/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Corrects what perf's records have told of an address space by comparing it with /proc/PID/maps.
 * That file is newer than the sample in hand, so any range that a record still in the rings will
 * change is left to that record.
 */
#ifndef SAMPLER_PERF_MAPS_H
#define SAMPLER_PERF_MAPS_H

#include "process/space.h"
#include "procfs/maps.h"
#include "sampler/perf/rings.h"

struct maps_update {
	struct sampdrv_mapping model; /* the time, the task and its address space */
	struct space *space; /* the sink's */
	const struct proc_maps *maps;
	const struct space *unread; /* from perf_unread_mappings() */
	struct record_sink *sink;
	bool may_add_files;
};

/*
 * The ranges that records of process @pid in the rings will map; to be put. NULL if it has done an
 * exec or its id is another's, so that /proc shows another address space.
 */
struct space *perf_unread_mappings(const struct perf_rings *rings, uint32_t pid);

/*
 * Yields the mappings that the sink lacks. Nothing tells when a file's code took the place of other
 * code, so there the old is only withdrawn. Returns whether any was.
 */
bool maps_update_apply(const struct maps_update *update);

/* The ranges in which @space has a file's code, and @maps nothing executable; to be put. */
NEVER_NULL struct space *maps_find_unmapped(const struct proc_maps *maps,
					    const struct space *space);

#endif
