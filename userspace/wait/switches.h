/* SPDX-License-Identifier: GPL-2.0-only */
/* The feature that turns the records of uapi/sampdrv_switch.h into a result's switches. */
#ifndef WAIT_SWITCHES_H
#define WAIT_SWITCHES_H

#include "record/recorder.h"

struct switches {
	struct recorder *recorder;
	struct result_writer *writer;
	struct tasks *tasks;
	const struct sampler *sampler;
	struct map outsiders; /* by tid, the wakers of which the sideband does not tell */
	uint32_t segment; /* in which they were met */
	VECTOR(uint32_t) queued; /* the tids of those queued or throttled, and of some that were */
	uint64_t skipped_stacks;
	uint64_t lost; /* as of the last drain */
	uint64_t gap_time; /* when the last loss ended */
};

/* It takes part if the request has switches. Its state is a struct switches. */
extern const struct feature switches_feature;

/* @out tells where a thread has been blocked, from its `silent_since` until the time of @out. */
void switches_add_blocked(struct switches *switches, const struct sampdrv_sample *out);

#endif
