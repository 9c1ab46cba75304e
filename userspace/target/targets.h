/* SPDX-License-Identifier: GPL-2.0-only */
/* The processes that a collection is about: a command that it launches, and others by pid. */
#ifndef TARGET_TARGETS_H
#define TARGET_TARGETS_H

#include <signal.h>

#include "base/error.h"
#include "base/vector.h"
#include "target/preview.h"

struct targets {
	VECTOR(pid_t) pids;
	VECTOR(int) handles; /* for each pid: a pidfd, -1 where there are none, or TARGET_ENDED */
	struct strings descriptions;

	char *const *command; /* or NULL */
	pid_t child;
	struct preview preview; /* what the child has mapped of the command so far */
	bool spares_command; /* it is to outlive the collection */
	int gate; /* the child waits on this, and answers through it if it cannot exec */
	int status; /* the child's, as waitpid() gives it; -1 while it runs */
};

#define TARGET_ENDED (-2)

void targets_init(struct targets *targets);

/* Ends a launched command that is still running and not spared. Other targets are never touched. */
void targets_deinit(struct targets *targets);

/* @id may be that of any thread. */
MUST_CHECK struct error *targets_attach(struct targets *targets, pid_t id);

/*
 * Forks the process that will be @command, in @directory unless that is NULL, with the signal mask
 * @mask. It waits for targets_release().
 */
MUST_CHECK struct error *targets_prepare(struct targets *targets, char *const *command,
					 const char *directory, const sigset_t *mask,
					 const char *description);
MUST_CHECK struct error *targets_release(struct targets *targets);

/* Whether there were targets and all have ended, or the command has. */
bool targets_have_ended(struct targets *targets);

/* Becomes readable when that may have changed; or -1. */
int targets_fd(const struct targets *targets);

#endif
