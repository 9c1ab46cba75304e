/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The agent is runsa on the remote host. It talks to the user's runsa over its standard input and
 * output, has a runner (runner.h) do the job, and sends back messages, output and results. If the
 * link fails, it stops the collection and keeps the result for a later -fetch.
 */
#ifndef REMOTE_AGENT_H
#define REMOTE_AGENT_H

#include "remote/runner.h"

/* Serves one request. @home is the private directory that it is installed in. */
MUST_CHECK struct error *agent_run(const char *home, runner_function *function);

#endif
