/* SPDX-License-Identifier: GPL-2.0-only */
/* The collector's side of a follower, the worker process in follow.h. Nothing here waits. */
#ifndef RUNTIME_JIT_FOLLOWER_H
#define RUNTIME_JIT_FOLLOWER_H

#include "base/worker.h"
#include "runtime/jit/follow.h"
#include "runtime/jit/message.h"

/* A zeroed follower is not running. */
struct jit_follower {
	struct worker worker;
	uint64_t last_heard; /* the time of its last message, by clock_now() */
	bool is_done; /* it has said that it has no more names */
};

/* Returns whether it has started. */
bool jit_follower_start(struct jit_follower *follower, const struct jit_target *target);

/* Asks it to read the process's names one last time, and then to end. */
void jit_follower_finish(const struct jit_follower *follower);

typedef void jit_item_taker(void *context, const struct jit_item *item);

/*
 * Gives @take the names and notes of a few messages. Returns NULL, or in words how it has failed.
 */
const char *jit_follower_poll(struct jit_follower *follower, jit_item_taker *take, void *context);

#endif
