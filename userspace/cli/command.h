/* SPDX-License-Identifier: GPL-2.0-only */
/* -command: controlling a collection from another terminal. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/options/options.h"

MUST_CHECK struct error *command_run(const struct options *options);

#endif
