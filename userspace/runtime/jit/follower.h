/* SPDX-License-Identifier: GPL-2.0-only */
/* The collector's end of a follower: see follow.h. Nothing here waits. */
#ifndef RUNTIME_JIT_FOLLOWER_H
#define RUNTIME_JIT_FOLLOWER_H

#include "base/helper.h"
#include "runtime/jit/follow.h"
#include "runtime/jit/message.h"

struct jit_follower {
	pid_t helper;
	int channel; /* or -1 once it has ended */
	uint64_t last_heard;
	bool is_waiting; /* for the runtime */
	bool is_done;
};

/* Returns whether it has started. Its channel is added to the epoll set @watch. */
bool jit_follower_start(struct jit_follower *follower, const struct jit_brief *brief, int watch);

/* Ends it at once. */
void jit_follower_dismiss(struct jit_follower *follower, int watch, struct lingering *lingering);

bool jit_follower_send(const struct jit_follower *follower, const struct jit_request *request);

/* Asks for its last look. */
void jit_follower_hurry(const struct jit_follower *follower);

typedef void jit_news_taker(void *context, const struct jit_news *news);

/* Passes on some of its names and notes. Returns NULL, or in words how it has failed. */
const char *jit_follower_poll(struct jit_follower *follower, jit_news_taker *take, void *context);

#endif
