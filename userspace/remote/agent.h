/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * runsa on a target, talking to the user's over its standard input and output. If the link fails,
 * it stops the collection and leaves the result to be fetched.
 */
#ifndef REMOTE_AGENT_H
#define REMOTE_AGENT_H

#include "remote/runner.h"

/* Serves one request. @home is the private directory that it is installed in. */
MUST_CHECK struct error *agent_run(const char *home, runner_function *function);

#endif
