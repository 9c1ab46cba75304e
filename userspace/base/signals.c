// SPDX-License-Identifier: GPL-2.0-only
#include "base/signals.h"

#include <errno.h>
#include <sys/signalfd.h>

static sigset_t stopping_signals(void)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGQUIT);
	/* Under nohup, the collection is meant to outlast the terminal. */
	if (sigaction(SIGHUP, NULL, &hangup) || hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	return set;
}

/* With the other two blocked, the write that causes one fails instead. */
static sigset_t blocked_signals(void)
{
	sigset_t set = stopping_signals();

	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGXFSZ);
	return set;
}

struct error *signals_init(struct signals *signals)
{
	sigset_t stopping = stopping_signals(), blocked = blocked_signals();

	sigprocmask(SIG_BLOCK, &blocked, &signals->former_mask);
	signals->have_come = false;
	signals->fd = signalfd(-1, &stopping, SFD_NONBLOCK | SFD_CLOEXEC);
	return signals->fd < 0 ? error_errno(errno, "cannot listen for signals") : NULL;
}

void signals_deinit(struct signals *signals)
{
	sigset_t blocked = blocked_signals();

	while (sigtimedwait(&blocked, NULL, &(struct timespec){}) > 0)
		;
	sigprocmask(SIG_SETMASK, &signals->former_mask, NULL);
	cleanup_close(&signals->fd);
}

int signals_take(struct signals *signals)
{
	struct signalfd_siginfo received;
	int first = 0;

	while (read(signals->fd, &received, sizeof(received)) == sizeof(received))
		first = first ?: (int)received.ssi_signo;
	signals->have_come |= first != 0;
	return first;
}
