/* SPDX-License-Identifier: GPL-2.0-only */
/* Names for generated code, from whatever source, on their way into the result. */
#ifndef RUNTIME_JIT_JIT_H
#define RUNTIME_JIT_JIT_H

#include "base/signals.h"
#include "base/worker.h"
#include "record/contents.h"
#include "runtime/jit/table.h"

struct jit {
	struct contents *contents;
	struct tasks *tasks;
	VECTOR(struct jit_space *) spaces;
	bool attaches; /* these two are set before the first sample */
	uint64_t start_time;
	int fd; /* readable when a follower has a message */
	size_t follower_count;
	struct worker reaper; /* never runs, but reaps the followers that were stopped */
	size_t memory;
	uint64_t time; /* of the last drain */
	uint64_t settled; /* every sample before this is in the result */
};

void jit_init(struct jit *jit, struct contents *contents, struct tasks *tasks);
void jit_deinit(struct jit *jit);

/* A name that came by other means, for the process and address space that have the mapping @place. */
void jit_add_name(struct jit *jit, const struct sampdrv_mapping *place,
		  const struct jit_name *name);

/* Begins to follow the names of a sampled process, whose frames may come only after it has gone. */
void jit_notice(struct jit *jit, struct space *space, const struct sampdrv_sample *sample);

/* For record/contents.c: the frame at @address, which is in generated code. */
struct result_frame jit_frame(struct jit *jit, struct space *space, uint64_t address,
			      const struct sampdrv_sample *sample);

/* The work between drains. @has_backlog says that some samples are not in the result yet. */
void jit_tend(struct jit *jit, uint64_t time, bool has_backlog);

/* After the last sample: takes the last names, for a minute or until a further signal. */
void jit_finish(struct jit *jit, struct signals *signals);

#endif
