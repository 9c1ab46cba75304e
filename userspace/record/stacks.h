/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From a sample's addresses to the number of its stack in the result. Leaves vary far more than
 * their callers, so each is looked up by itself: a new leaf under known callers costs one frame.
 */
#ifndef RECORD_STACKS_H
#define RECORD_STACKS_H

#include "record/contents.h"
#include "walker/copy_walk.h"

struct known_part;

struct stacks {
	struct contents *contents;
	struct known_part *cache;
	uint32_t user_events; /* a bit for each event that counts only user mode */
};

/* The user's part of a stack, as the driver or the collector has walked it. */
struct user_stack {
	struct space *space; /* if there are frames, or the sample is in user mode */
	const uint64_t *frames;
	size_t depth;
	enum sampdrv_stack_end end;
};

void stacks_init(struct stacks *stacks, struct contents *contents);
void stacks_deinit(struct stacks *stacks);

/* For each new segment. */
void stacks_forget(struct stacks *stacks);

/* The kernel's frames are the sample's own. */
uint32_t stacks_intern(struct stacks *stacks, const struct sampdrv_sample *sample,
		       const struct user_stack *user);

#endif
