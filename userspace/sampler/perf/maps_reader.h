/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading /proc/PID/maps through a helper process. Whoever holds a process's mmap lock may be
 * waiting for a filesystem, and the collector must not wait with it.
 */
#ifndef SAMPLER_PERF_MAPS_READER_H
#define SAMPLER_PERF_MAPS_READER_H

#include "base/helper.h"
#include "procfs/maps.h"

/* A zeroed one has no helper yet. */
struct maps_reader {
	pid_t helper; /* or 0 */
	int channel;
	struct lingering stuck;
};

/*
 * Sets @maps as proc_maps_read() would, and *@time to when that ended, by clock_now(). Returns false
 * after half a second without an answer.
 */
bool maps_reader_read(struct maps_reader *reader, uint32_t tid, struct proc_maps *maps,
		      uint64_t *time);
void maps_reader_deinit(struct maps_reader *reader);

#endif
