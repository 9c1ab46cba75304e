/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The scan of blocked threads. A thread that blocked before recording began, as in a deadlock, causes
 * no context switch, so its wait would be missing from the result. A worker process therefore looks
 * in /proc at each target thread that has not switched. What it finds is recorded only if the next
 * drain of the rings still shows no switch, which proves that it has been the same wait all along.
 */
#ifndef WAIT_SCAN_H
#define WAIT_SCAN_H

#include "base/worker.h"
#include "record/recorder.h"

struct blocked_scan {
	struct recorder *recorder; /* NULL if the collection needs no scan */
	const struct sampler_request *request;
	uint64_t horizon; /* since when every switch has been recorded */
	uint64_t next_round;
	uint64_t round_time;
	struct worker worker;
	uint8_t *found; /* records that wait for the next drain, in secret memory; or NULL */
	size_t found_size;
};

/* Times are on the records' clock. It does nothing unless @request has switches and targets. */
void blocked_scan_init(struct blocked_scan *scan, struct recorder *recorder,
		       const struct sampler_request *request);
void blocked_scan_deinit(struct blocked_scan *scan);

/* Call this whenever recording starts or resumes. */
void blocked_scan_begin(struct blocked_scan *scan, uint64_t time);

/* Call this after each drain, unless paused. @held is a flight recorder's window, or 0. */
void blocked_scan_tick(struct blocked_scan *scan, uint64_t time, uint64_t held);

/* Call this at a pause or the stop, when everything has been drained up to @time. */
void blocked_scan_end(struct blocked_scan *scan, uint64_t time);

#endif
