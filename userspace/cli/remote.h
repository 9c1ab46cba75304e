/* SPDX-License-Identifier: GPL-2.0-only */
/* Doing on another machine what the options say, under -target-system. */
#ifndef CLI_REMOTE_H
#define CLI_REMOTE_H

#include "cli/options/options.h"

/* Whether any option is given that is about a target. */
bool remote_is_wanted(const struct options *options);

/* Sets *@status to the command's, under -return-app-exitcode. */
MUST_CHECK struct error *remote_run(const struct options *options, int *status);

#endif
