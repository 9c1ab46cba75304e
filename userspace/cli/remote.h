/* SPDX-License-Identifier: GPL-2.0-only */
/* -target-system: turns the options into a job for a remote host, and runs that. */
#ifndef CLI_REMOTE_H
#define CLI_REMOTE_H

#include "cli/options/options.h"

/* Whether any option is given that is about a remote host. */
bool remote_is_wanted(const struct options *options);

/* Sets *@status to the command's, under -return-app-exitcode. */
MUST_CHECK struct error *remote_run(const struct options *options, int *status);

#endif
