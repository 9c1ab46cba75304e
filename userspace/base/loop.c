// SPDX-License-Identifier: GPL-2.0-only
#include "base/loop.h"

#include "base/clock.h"

#define LONGEST_WAIT SECOND

/* A signal that follows the one to stop so soon is a double press, and not impatience. */
#define DOUBLE_PRESS SECOND

void loop_deinit(struct loop *loop)
{
	vector_deinit(&loop->sources);
}

void loop_watch(struct loop *loop, int fd)
{
	if (fd >= 0)
		vector_push(&loop->sources, (struct pollfd){ fd, POLLIN });
}

void loop_wake_within(struct loop *loop, uint64_t timeout)
{
	loop->haste = MAX(loop->haste, LONGEST_WAIT - MIN(timeout, LONGEST_WAIT));
}

void loop_wake_at(struct loop *loop, uint64_t deadline)
{
	uint64_t now = clock_now();

	loop_wake_within(loop, deadline - MIN(now, deadline));
}

bool loop_wait(struct loop *loop)
{
	struct timespec timeout = clock_timespec(LONGEST_WAIT - loop->haste);
	size_t signals = loop->sources.count;
	bool is_signalled;

	vector_push(&loop->sources,
		    (struct pollfd){ loop->signals ? loop->signals->fd : -1, POLLIN });
	is_signalled = ppoll(loop->sources.items, loop->sources.count, &timeout, NULL) > 0 &&
		       loop->sources.items[signals].revents;
	loop->sources.count = 0;
	loop->haste = 0;
	return is_signalled;
}

bool loop_wait_or_give_up(struct loop *loop, uint64_t began, uint64_t timeout)
{
	bool is_signalled = loop_wait(loop) && signals_take(loop->signals);

	return clock_now() - began > (is_signalled ? DOUBLE_PRESS : timeout);
}
