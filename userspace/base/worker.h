/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A worker is a forked copy of runsa that does something which could hang or crash, such as reading
 * a container's filesystem or parsing its files. Its owner talks to it over a socket (see
 * channel.h) and must check whatever it sends.
 *
 * A process that waits for a stalled filesystem can outlive SIGKILL. So a worker inherits only the
 * descriptors that it is given, and cannot keep a collection or a lock alive. When it fails, its
 * owner stops it without waiting, and may start another in the same structure. The old process is
 * reaped if it ever dies.
 *
 * An event loop waits until worker_fd() is readable or worker_deadline() has come, and then has the
 * owner call worker_receive().
 */
#ifndef BASE_WORKER_H
#define BASE_WORKER_H

#include "base/channel.h"
#include "base/clock.h"
#include "base/vector.h"

/* With this many processes stuck, one more would most likely get stuck too. */
#define WORKER_MANY_STUCK 8

/* How long a killed process usually gets to die. */
#define WORKER_GRACE (100 * MILLISECOND)

/* A death signal for a worker that must clean up after runsa has died. */
#define WORKER_OUTLIVES_RUNSA (-1)

struct worker_spec {
	const char *name; /* of the process, as ps shows it */
	/*
	 * Runs in the new process, which exits when this returns. All signals are blocked, and the
	 * standard streams are /dev/null.
	 */
	void (*run)(int channel, const void *context);
	const void *context;
	const int *files; /* the descriptors that it keeps, besides its channel */
	size_t file_count;
	int death_signal; /* that it gets when runsa dies; SIGKILL by default */
	bool is_stream; /* the channel carries a stream of bytes instead of messages */
};

/* A zeroed worker is not running. */
struct worker {
	pid_t pid; /* 0 unless it is running */
	int channel; /* valid only while it is running */
	uint64_t deadline; /* by clock_now(), or 0 if no message is expected */
	VECTOR(pid_t) stuck; /* earlier processes that were killed and have not died yet */
};

/* What worker_receive() returns when it has no message. */
enum {
	WORKER_PENDING = 0,
	WORKER_ENDED = -1, /* it has exited or crashed, or is not running */
	WORKER_TIMED_OUT = -2,
};

/* Starts a process, unless one is running. Returns false, with errno set, if that fails. */
bool worker_start(struct worker *worker, const struct worker_spec *spec);

/* Kills the process, if one is running, and does not wait for it. */
void worker_stop(struct worker *worker);

/* Reaps the stopped processes that have died, and returns how many have not. */
size_t worker_reap(struct worker *worker);

/* Stops and frees @worker without waiting, and leaves it to @heir to reap its processes. */
void worker_hand_over(struct worker *worker, struct worker *heir);

/* Stops and frees @worker. Processes that have not died after the time @grace are abandoned. */
void worker_deinit(struct worker *worker, uint64_t grace);

/*
 * Closes the channel, waits without a limit until the process exits, and returns its wait status.
 * This is only for a worker that must finish its own cleanup, and leaves that worker not running.
 */
int worker_join(struct worker *worker);

/* A descriptor that is readable when there is a message or the worker has ended; or -1. */
static inline int worker_fd(const struct worker *worker)
{
	return worker->pid ? worker->channel : -1;
}

/* When worker_receive() will report a timeout, by clock_now(); or UINT64_MAX for never. */
static inline uint64_t worker_deadline(const struct worker *worker)
{
	return worker->deadline ?: UINT64_MAX;
}

/* Sets the deadline to @timeout from now, or clears it if that is 0. Messages do not move it. */
static inline void worker_expect(struct worker *worker, uint64_t timeout)
{
	worker->deadline = timeout ? clock_now() + timeout : 0;
}

/* Sends a message as channel_send() does. It fails if the worker is not running. */
static inline bool worker_send(const struct worker *worker, const void *message, size_t size,
			       int fd)
{
	return channel_send(worker_fd(worker), message, size, fd);
}

/*
 * Takes the next message without waiting, cut to @room bytes. Returns its size, which is positive,
 * or one of the values above. Unless @fd is NULL, *@fd gets the descriptor that came with it, or
 * -1.
 */
ssize_t worker_receive(struct worker *worker, void *message, size_t room, int *fd);

/* Waits at most @timeout for worker_fd() to become readable, and returns whether it has. */
bool worker_wait(const struct worker *worker, uint64_t timeout);

#endif
