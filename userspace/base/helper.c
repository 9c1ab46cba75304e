// SPDX-License-Identifier: GPL-2.0-only
#include "base/helper.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/clock.h"

#define MANY_LINGERING 8
#define LAST_WAITS 100 /* of a millisecond */

static void close_between(unsigned int first, unsigned int last)
{
	if (first > last || !close_range(first, last, 0))
		return;
	for (long fd = first, limit = sysconf(_SC_OPEN_MAX); fd <= last && fd < limit; fd++)
		close((int)fd);
}

static void close_others(const int *keep, size_t keep_count)
{
	for (unsigned int first = 0;;) {
		unsigned int next = UINT_MAX;

		for (size_t i = 0; i < keep_count; i++) {
			if ((unsigned int)keep[i] >= first)
				next = MIN(next, (unsigned int)keep[i]);
		}
		close_between(first, next - 1);
		if (next == UINT_MAX)
			return;
		first = next + 1;
	}
}

pid_t helper_fork(const char *name, const int *keep, size_t keep_count)
{
	pid_t pid = fork();
	sigset_t all;

	if (pid)
		return pid;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	prctl(PR_SET_NAME, name);
	close_others(keep, keep_count);
	for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
		open("/dev/null", O_RDWR);
	return 0;
}

pid_t helper_start(const char *name, int other, int *channel)
{
	int ends[2];
	pid_t pid;

	*channel = -1;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -1;
	pid = helper_fork(name, (int[]){ ends[1], other }, other < 0 ? 1 : 2);
	if (pid)
		close(ends[1]);
	if (pid < 0)
		close(ends[0]);
	else
		*channel = ends[!pid];
	return pid;
}

void helper_dismiss(pid_t helper, int *channel, struct lingering *lingering)
{
	if (*channel < 0)
		return;
	kill(helper, SIGKILL);
	cleanup_close(channel);
	vector_push(lingering, helper);
	lingering_reap(lingering);
}

void lingering_reap(struct lingering *lingering)
{
	size_t kept = 0;

	vector_for_each(pid, lingering) {
		if (!waitpid(*pid, NULL, WNOHANG))
			lingering->items[kept++] = *pid;
	}
	lingering->count = kept;
}

bool lingering_are_many(struct lingering *lingering)
{
	lingering_reap(lingering);
	return lingering->count >= MANY_LINGERING;
}

void lingering_deinit(struct lingering *lingering)
{
	for (int i = 0; i < LAST_WAITS && lingering->count; i++) {
		clock_sleep(MILLISECOND);
		lingering_reap(lingering);
	}
	vector_deinit(lingering);
}
