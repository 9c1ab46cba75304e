/* SPDX-License-Identifier: GPL-2.0-only */
/* The agent's child, which does what the user's command line says, just as if typed on the target. */
#ifndef REMOTE_RUNNER_H
#define REMOTE_RUNNER_H

#include "base/error.h"
#include "remote/link.h"

/*
 * Runs the options in @words, in the runner, and may set the exit *@status. Its messages go through
 * runner_tell().
 */
typedef struct error *runner_function(char *const *words, int *status);

struct runner {
	pid_t pid; /* or 0 once it has ended */
	int status; /* from waitpid() */
	struct link news; /* its messages and its outcome, apart from what its command prints */
	int input;
	int outputs[2];
};

/* It leads a process group, and gets SIGTERM if the agent dies. */
MUST_CHECK struct error *runner_init(struct runner *runner, runner_function *function,
				     char *const *words);
void runner_deinit(struct runner *runner);

/* Those of a terminal or a pipe reach its command too, as they would on the user's machine. */
void runner_signal(const struct runner *runner, int signal);

bool runner_has_ended(struct runner *runner);

/* In the runner: sends the user a message, or a line of progress. */
void runner_tell(bool is_progress, const char *text);

/* Makes the payload of FRAME_OUTCOME. @error may be NULL. */
void runner_describe_outcome(struct buffer *payload, const struct error *error, int status);

#endif
