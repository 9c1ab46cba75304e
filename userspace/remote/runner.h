/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The runner is the agent's child. It carries out the user's command line just as if that had been
 * typed on the remote host. Unlike a worker of base/worker.h, it has standard streams and hears
 * signals, and so does the command that it profiles.
 */
#ifndef REMOTE_RUNNER_H
#define REMOTE_RUNNER_H

#include "base/error.h"
#include "remote/link.h"

/*
 * Runs the options in @words, in the runner, and may set the exit *@status. Its messages go through
 * runner_send_message().
 */
typedef struct error *runner_function(char *const *words, int *status);

struct runner {
	pid_t pid; /* or 0 once it has ended */
	int status; /* from waitpid() */
	struct link messages; /* its messages and its outcome, apart from what its command prints */
	int input;
	int outputs[2];
};

/* Starts the runner. It leads a process group, and gets SIGTERM if the agent dies. */
MUST_CHECK struct error *runner_init(struct runner *runner, runner_function *function,
				     char *const *words);
void runner_deinit(struct runner *runner);

/* Signals of a terminal or a pipe reach the profiled command too, as they would locally. */
void runner_signal(const struct runner *runner, int signal);

/* Does not wait. Once it returns true, the status is set. */
bool runner_has_ended(struct runner *runner);

/* In the runner: sends the user a message, or a line of progress. */
void runner_send_message(bool is_progress, const char *text);

/* Makes the payload of FRAME_OUTCOME. @error may be NULL. */
void runner_encode_outcome(struct buffer *payload, const struct error *error, int status);

#endif
