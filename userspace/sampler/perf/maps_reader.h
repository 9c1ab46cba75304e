/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading /proc/PID/maps through a worker process. Whoever holds a process's mmap lock may be
 * waiting for a filesystem, and the collector must not wait with it.
 */
#ifndef SAMPLER_PERF_MAPS_READER_H
#define SAMPLER_PERF_MAPS_READER_H

#include "base/worker.h"
#include "procfs/maps.h"

/*
 * Sets @maps as proc_maps_read() would, and *@time to when the reading ended, on the records' clock.
 * Starts @reader if it is not running. Returns false after half a second without an answer.
 */
bool maps_reader_read(struct worker *reader, uint32_t tid, struct proc_maps *maps, uint64_t *time);

#endif
