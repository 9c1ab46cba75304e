/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The waits that no switch tells of: those of targets that were blocked before recording began, as
 * in a deadlock. A helper looks at each thread that has been silent. What it finds counts only if
 * the thread is still silent a drain later, and so has been in that one wait all along.
 */
#ifndef WAIT_SCAN_H
#define WAIT_SCAN_H

#include "base/helper.h"
#include "record/recorder.h"

struct census {
	struct recorder *recorder; /* NULL if there is to be none */
	const struct sampler_request *request;
	uint64_t horizon; /* since when every switch has been recorded */
	uint64_t next_round;
	uint64_t round_time;
	uint64_t last_answer;
	pid_t helper;
	struct lingering lingering;
	int channel; /* readable when the helper has news; or -1 */
	uint8_t *found; /* records that wait for the next drain, in secret memory; or NULL */
	size_t found_size;
};

/* Times are on the records' clock. It does nothing unless @request has switches and targets. */
void census_init(struct census *census, struct recorder *recorder,
		 const struct sampler_request *request);
void census_deinit(struct census *census);

/* Whenever recording starts or resumes. */
void census_begin(struct census *census, uint64_t time);

/* Right after each drain, unless paused. @held is the time that a flight recorder holds, or 0. */
void census_tend(struct census *census, uint64_t time, uint64_t held);

/* At a pause or the stop, when all has been drained up to @time. */
void census_end(struct census *census, uint64_t time);

#endif
