/* SPDX-License-Identifier: GPL-2.0-only */
/* The recorder's part that turns the records of uapi/sampdrv_switch.h into a result's switches. */
#ifndef WAIT_SWITCHES_H
#define WAIT_SWITCHES_H

#include "base/map.h"
#include "base/vector.h"
#include "result/writer.h"
#include "sampler/sampler.h"

/* It starts zeroed. */
struct switches {
	struct map strangers; /* by tid, the wakers of which the sideband does not tell */
	uint32_t segment; /* in which they were met */
	VECTOR(uint32_t) queued; /* the tids of those queued or throttled, and of some that were */
	uint64_t skipped_stacks;
	uint64_t lost; /* as of the last drain */
	uint64_t gap_time; /* when the last loss ended */
};

void switches_deinit(struct switches *switches);

/* For a recorder's sink. */
void switches_take(struct record_sink *sink, const struct sampdrv_record *record, uint32_t cpu);

struct recorder;

/* After each drain but the last. */
void switches_notice_loss(struct recorder *recorder, const struct sampler *sampler);

/* @out tells where a thread has been blocked, from its `silent_since` until the time of @out. */
void switches_add_blocked(struct recorder *recorder, const struct sampdrv_sample *out);

/* Makes up for the RESULT_LATE_STACK with which @thread left its CPU at @time. */
void switches_add_late_stack(struct result_writer *writer, uint64_t time, uint32_t thread,
			     uint32_t stack);

/* After the last drain: if any switches or their stacks are missing, says so in the result. */
void switches_note_loss(const struct switches *switches, struct result_writer *writer,
			const struct sampler *sampler);

#endif
