/* SPDX-License-Identifier: GPL-2.0-only */
/* The agent's child, which does what the user's command line says, just as if typed on the target. */
#ifndef REMOTE_RUNNER_H
#define REMOTE_RUNNER_H

#include "base/error.h"
#include "remote/link.h"

/*
 * Runs the options in @words, in the worker, and may set the exit *@status. Its messages go through
 * worker_tell().
 */
typedef struct error *worker_function(char *const *words, int *status);

struct worker {
	pid_t pid; /* or 0 once it has ended */
	int status; /* from waitpid() */
	struct link news; /* its messages and its outcome, apart from what its command prints */
	int input;
	int outputs[2];
};

/* It leads a process group, and gets SIGTERM if the agent dies. */
MUST_CHECK struct error *worker_init(struct worker *worker, worker_function *function,
				     char *const *words);
void worker_deinit(struct worker *worker);

/* Those of a terminal or a pipe reach its command too, as they would on the user's machine. */
void worker_signal(const struct worker *worker, int signal);

bool worker_has_ended(struct worker *worker);

/* In the worker: sends the user a message, or a line of progress. */
void worker_tell(bool is_progress, const char *text);

/* Makes the payload of FRAME_OUTCOME. @error may be NULL. */
void worker_describe_outcome(struct buffer *payload, const struct error *error, int status);

#endif
