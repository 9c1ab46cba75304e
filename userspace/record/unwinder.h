/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gets unwind tables and finishes stacks with them. Where a sampler cannot walk a user stack, it
 * sends a copy. This has workers compile the tables of the files involved, walks the copy, and
 * loads the tables into the driver so that it can walk the next one itself.
 */
#ifndef RECORD_UNWINDER_H
#define RECORD_UNWINDER_H

#include "record/stacks.h"
#include "walker/live_walker.h"

/* Every stack needs the C library's table, which must not wait for that of a huge file. */
enum {
	COMPILER_SMALL,
	COMPILER_LARGE,
	COMPILER_COUNT
};

struct unwinder {
	struct contents *contents;
	struct copier compilers[COMPILER_COUNT];
	struct file_tables tables;
	/* For when no sample is waiting. Each has a reference to its module. */
	VECTOR(struct copy_job) prefetched;
	struct code_reader reader;
	struct live_walker live;
	struct unwind_frames frames; /* of the last walk */
};

void unwinder_init(struct unwinder *unwinder, struct contents *contents,
		   const struct result_directory *directory);
void unwinder_deinit(struct unwinder *unwinder);

/* A target has mapped something, which is in @space by now. Its table is to be made ahead. */
void unwinder_prefetch(struct unwinder *unwinder, const struct space *space,
		       const struct sampdrv_mapping *record);

/*
 * Walks the copy in @sample, and sets @stack, which is good until the next walk. If a table that is
 * on its way would take the walk further, returns its module.
 */
struct module *unwinder_walk(struct unwinder *unwinder, struct space *space,
			     const struct sampdrv_sample *sample, struct user_stack *stack);

/* For a sample that must wait: secures every file that its stack may prove to be in. */
void unwinder_secure(struct unwinder *unwinder, const struct space *space,
		     const struct sampdrv_sample *sample);

bool unwinder_is_compiling(const struct unwinder *unwinder);

/* Has the next wait end when unwinder_collect() has something to do. */
void unwinder_watch(const struct unwinder *unwinder, struct loop *loop);

/* Moves the compiling on. Returns whether any attempt has ended. */
bool unwinder_collect(struct unwinder *unwinder);

#endif
