/* SPDX-License-Identifier: GPL-2.0-only */
/* Starting a process that works for runsa and must not keep a collection alive. */
#ifndef BASE_HELPER_H
#define BASE_HELPER_H

#include <sys/types.h>

#include "base/vector.h"

/*
 * Like fork(). The child is called @name, hears no signal that can be blocked, and has only the
 * descriptors in @keep; its standard streams are /dev/null. It must leave through _exit().
 */
pid_t helper_fork(const char *name, const int *keep, size_t keep_count);

/*
 * Likewise, and on each side *@channel is a socket for messages to the other; or -1 on failure.
 * The child also keeps @other, unless that is -1.
 */
pid_t helper_start(const char *name, int other, int *channel);

/* Helpers that were killed and have yet to die, as one that is stuck in a filesystem may not. */
struct lingering {
	pid_t *items;
	size_t count;
	size_t capacity;
};

/* Kills @helper, closes its *@channel, and does not wait. Nothing happens if that is -1. */
void helper_dismiss(pid_t helper, int *channel, struct lingering *lingering);

/* Forgets those that have died. */
void lingering_reap(struct lingering *lingering);

/* Whether so many are left that no more had better be started. */
bool lingering_are_many(struct lingering *lingering);

/* Gives them a moment. */
void lingering_deinit(struct lingering *lingering);

#endif
