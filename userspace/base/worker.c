// SPDX-License-Identifier: GPL-2.0-only
#include "base/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define FIRST_PAUSE (MILLISECOND / 20)
#define LONGEST_PAUSE MILLISECOND

static void close_between(unsigned int first, unsigned int last)
{
	if (first > last || !close_range(first, last, 0))
		return;
	for (long fd = first, limit = sysconf(_SC_OPEN_MAX); fd <= last && fd < limit; fd++)
		close((int)fd);
}

static void close_others(const struct worker_spec *spec, int channel)
{
	for (unsigned int first = 0;;) {
		unsigned int next = UINT_MAX;

		for (size_t i = 0; i <= spec->file_count; i++) {
			unsigned int kept = i < spec->file_count ? spec->files[i] : channel;

			if (kept >= first)
				next = MIN(next, kept);
		}
		close_between(first, next - 1);
		if (next == UINT_MAX)
			return;
		first = next + 1;
	}
}

/* The parent may have died before the request. Seen from another pid namespace, its pid is 0. */
static void die_with_parent(pid_t parent, int signal)
{
	prctl(PR_SET_PDEATHSIG, signal);
	if (getppid() != parent && getppid())
		_exit(EXIT_FAILURE);
}

static _Noreturn void run_child(const struct worker_spec *spec, int channel, pid_t parent)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	prctl(PR_SET_NAME, spec->name);
	close_others(spec, channel);
	for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
		open("/dev/null", O_RDWR);
	if (spec->death_signal != WORKER_OUTLIVES_RUNSA)
		die_with_parent(parent, spec->death_signal ?: SIGKILL);
	spec->run(channel, spec->context);
	_exit(EXIT_SUCCESS);
}

bool worker_start(struct worker *worker, const struct worker_spec *spec)
{
	int type = spec->is_stream ? SOCK_STREAM : SOCK_SEQPACKET, ends[2];
	pid_t parent, child;

	if (worker->pid)
		return true;
	if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends))
		return false;
	parent = getpid();
	child = fork();
	if (!child)
		run_child(spec, ends[1], parent);
	cleanup_close(&ends[1]);
	if (child < 0)
		cleanup_close(&ends[0]);
	worker->pid = MAX(child, 0);
	worker->channel = ends[0];
	return child > 0;
}

/* Where SIGCHLD is ignored, the pid of a process that has ended may be another's already. */
void worker_stop(struct worker *worker)
{
	worker->deadline = 0;
	if (!worker->pid)
		return;
	if (!waitpid(worker->pid, NULL, WNOHANG)) {
		kill(worker->pid, SIGKILL);
		vector_push(&worker->stuck, worker->pid);
	}
	cleanup_close(&worker->channel);
	worker->pid = 0;
	worker_reap(worker);
}

size_t worker_reap(struct worker *worker)
{
	vector_filter(pid, &worker->stuck, !waitpid(*pid, NULL, WNOHANG));
	return worker->stuck.count;
}

void worker_hand_over(struct worker *worker, struct worker *heir)
{
	worker_stop(worker);
	vector_for_each(pid, &worker->stuck)
		vector_push(&heir->stuck, *pid);
	vector_deinit(&worker->stuck);
}

void worker_deinit(struct worker *worker, uint64_t grace)
{
	uint64_t deadline = clock_now() + grace;

	worker_stop(worker);
	for (uint64_t pause = FIRST_PAUSE; worker_reap(worker) && clock_now() < deadline;
	     pause = MIN(2 * pause, LONGEST_PAUSE))
		clock_sleep(pause);
	vector_deinit(&worker->stuck);
}

int worker_join(struct worker *worker)
{
	int status = 0;

	if (worker->pid) {
		cleanup_close(&worker->channel);
		TEMP_FAILURE_RETRY(waitpid(worker->pid, &status, 0));
	}
	worker->pid = 0;
	return status;
}

/* If a worker ends with requests unread, the kernel reports a reset ahead of its last messages. */
ssize_t worker_receive(struct worker *worker, void *message, size_t room, int *fd)
{
	ssize_t size;

	if (fd)
		*fd = -1;
	if (!worker->pid)
		return WORKER_ENDED;
	do
		size = channel_poll(worker->channel, message, room, fd);
	while (size < 0 && errno == ECONNRESET);
	if (size > 0)
		return size;
	if (!size || errno != EAGAIN)
		return WORKER_ENDED;
	return clock_now() >= worker_deadline(worker) ? WORKER_TIMED_OUT : WORKER_PENDING;
}

bool worker_wait(const struct worker *worker, uint64_t timeout)
{
	struct timespec limit = clock_timespec(timeout);

	return ppoll(&(struct pollfd){ worker_fd(worker), POLLIN }, 1, &limit, NULL) > 0;
}
