/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The collector's event loop. It has no callbacks: before each wait, whoever has work names its
 * descriptors and how soon it must run again, and afterwards each looks at its own without blocking.
 * Nothing stays registered with the kernel, so a descriptor may be closed, replaced or inherited
 * by a worker process between two waits, and a wait costs one system call.
 */
#ifndef BASE_LOOP_H
#define BASE_LOOP_H

#include <poll.h>

#include "base/signals.h"
#include "base/vector.h"

/* A zeroed loop is ready for use. */
struct loop {
	struct signals *signals; /* those that end every wait, or NULL */
	VECTOR(struct pollfd) sources;
	uint64_t haste; /* how much sooner than after a second the next wait ends */
};

void loop_deinit(struct loop *loop);

/* The next wait ends when @fd is readable. A negative one is ignored. */
void loop_watch(struct loop *loop, int fd);

/* The next wait lasts for at most @timeout nanoseconds, or until @deadline by clock_now(). */
void loop_wake_within(struct loop *loop, uint64_t timeout);
void loop_wake_at(struct loop *loop, uint64_t deadline);

/*
 * Waits, for a second at the most, and forgets what was asked for. Returns whether a signal is
 * pending, which is left for signals_take().
 */
bool loop_wait(struct loop *loop);

/*
 * Likewise, for work that outlasts a collection and that @began by clock_now(). Returns whether to
 * give that work up, because it has taken @timeout or the user has sent a further signal.
 */
bool loop_wait_or_give_up(struct loop *loop, uint64_t began, uint64_t timeout);

#endif
