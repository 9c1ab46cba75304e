/* SPDX-License-Identifier: GPL-2.0-only */
/* What recorder.c and samples.c share. Everybody else uses recorder.h. */
#ifndef RECORD_PARTS_H
#define RECORD_PARTS_H

#include "record/backlog.h"
#include "record/recorder.h"
#include "record/text_copies.h"
#include "record/unwinder.h"

struct recorder {
	struct record_sink sink;
	struct feature_context *context;
	uint32_t sampled_own_pid; /* runsa's, if it is among what is sampled; else 0 */
	const struct targets *unreleased; /* until the command is allowed to run; then NULL */
	struct map cgroups; /* those that this segment uses, to whether it describes them */
	struct map
		renumbered; /* the threads of waiting samples, to their numbers in this segment */
	struct tasks tasks;
	struct result_writer writer;
	struct contents contents;
	struct stacks stacks;
	struct unwinder unwinder;
	struct text_copies text_copies;
	struct backlog backlog;
	uint32_t crowded_segment; /* the last that has the note on too many mappings */
	uint64_t sweep_time;
};

/* The sink's callback for samples. */
void recorder_take_sample(struct record_sink *sink, const struct sampdrv_sample *sample,
			  uint32_t cpu);

/* Tries again the samples whose unwind table has come, or will never come. */
void recorder_resume_samples(struct recorder *recorder);

#endif
