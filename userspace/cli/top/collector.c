// SPDX-License-Identifier: GPL-2.0-only
#include "cli/top/collector.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/scratch.h"

#define MAX_NEWS_SIZE (64 << 10)

/* Each is followed by two texts. */
enum news {
	NEWS_STARTED,
	NEWS_ENDED,
	NEWS_FAILED,
	NEWS_MISUSED,
};

struct messenger {
	struct collection_observer observer;
	int fd;
	char *reason;
};

static void tell(int fd, enum news news, const char *first, const char *second)
{
	CLEANUP(buffer_deinit) struct buffer message = {};

	buffer_varint(&message, news);
	buffer_string(&message, first);
	buffer_string(&message, second);
	send(fd, message.items, message.count, MSG_NOSIGNAL);
}

static void tell_start(struct collection_observer *observer, const struct collection_start *start)
{
	tell(container_of(observer, struct messenger, observer)->fd, NEWS_STARTED, start->result,
	     NULL);
}

static void keep_reason(struct collection_observer *observer, const char *reason)
{
	container_of(observer, struct messenger, observer)->reason = xstrdup(reason);
}

/* SIGTERM waits for the collection to take it. The terminal's signals are for the screen alone. */
static void bind_to_parent(pid_t parent)
{
	sigset_t stopping;

	sigemptyset(&stopping);
	sigaddset(&stopping, SIGTERM);
	sigprocmask(SIG_BLOCK, &stopping, NULL);
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != parent)
		_exit(EXIT_FAILURE);
}

static _Noreturn void collect_in_child(struct collection_plan plan, int fd)
{
	struct messenger messenger = { { .started = tell_start, .stopped = keep_reason }, fd };
	struct collection_outcome outcome;
	char *scratch = NULL, nothing;
	struct error *error = plan.result_pattern ? NULL : scratch_create("top", &scratch);

	if (scratch)
		plan.result_pattern = xasprintf("%s/result", scratch);
	error = error ?: collection_run(&plan, &messenger.observer, &outcome);
	if (error)
		tell(fd, error->usage ? NEWS_MISUSED : NEWS_FAILED, error->cause, error->remedy);
	else
		tell(fd, NEWS_ENDED, messenger.reason, NULL);
	TEMP_FAILURE_RETRY(recv(fd, &nothing, 1, 0));
	if (scratch)
		error_destroy(scratch_remove(scratch));
	_exit(EXIT_SUCCESS);
}

/* Waits for the next news, and puts what it says in *@text unless that is an error. */
static struct error *hear(const struct top_collector *collector, char **text)
{
	AUTO_FREE char *message = xcalloc(MAX_NEWS_SIZE, 1);
	ssize_t size = TEMP_FAILURE_RETRY(recv(collector->fd, message, MAX_NEWS_SIZE, 0));
	struct cursor in = cursor_over(message, MAX(size, 0));
	uint64_t news = cursor_varint(&in);
	const char *first = cursor_string(&in), *second = cursor_string(&in);
	struct error *error;

	if (in.failed)
		return error_remedy(error_new("the collector has died"),
				    "dmesg tells whether it ran out of memory; then start again");
	if (news < NEWS_FAILED) {
		*text = xstrdup(first);
		return NULL;
	}
	error = news == NEWS_MISUSED ? error_usage("%s", first) : error_new("%s", first);
	return *second ? error_remedy(error, "%s", second) : error;
}

struct error *top_collector_start(struct top_collector *collector,
				  const struct collection_plan *plan)
{
	pid_t parent = getpid();
	int ends[2];

	*collector = (struct top_collector){ .fd = -1 };
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return error_errno(errno, "cannot start the collector");
	collector->fd = ends[0];
	collector->pid = fork();
	if (!collector->pid) {
		close(ends[0]);
		bind_to_parent(parent);
		collect_in_child(*plan, ends[1]);
	}
	cleanup_close(&ends[1]);
	if (collector->pid < 0)
		return error_errno(errno, "cannot start the collector");
	return hear(collector, &collector->result);
}

struct error *top_collector_stop(struct top_collector *collector)
{
	kill(collector->pid, SIGTERM);
	return hear(collector, &collector->reason);
}

void top_collector_deinit(struct top_collector *collector)
{
	cleanup_close(&collector->fd);
	if (collector->pid > 0)
		TEMP_FAILURE_RETRY(waitpid(collector->pid, NULL, 0));
	free(collector->result);
	free(collector->reason);
}
