/* SPDX-License-Identifier: GPL-2.0-only */
/* Walking the copy of a stack that a sample has, by the tables that its address space has so far. */
#ifndef WALKER_COPY_WALK_H
#define WALKER_COPY_WALK_H

#include "unwind/walk.h"
#include "walker/code_reader.h"
#include "walker/sample.h"

struct copy_walk {
	struct unwind_code code;
	struct code_reader *reader; /* the caller sets these four */
	const struct space *space;
	struct unwind_memory *memory; /* or NULL */
	uint64_t deadline; /* after which its outcome is of no use; or 0 */
	const struct sampdrv_sample *sample;
	const struct mapping
		*mapping; /* out: after SAMPDRV_STACK_NO_TABLE, the one that lacks it */
};

/* Sets @frames to the user's frames of @sample, which ends as SAMPDRV_STACK_COPIED, and their callers. */
enum sampdrv_stack_end copy_walk_run(struct copy_walk *walk, const struct sampdrv_sample *sample,
				     struct unwind_frames *frames);

#endif
