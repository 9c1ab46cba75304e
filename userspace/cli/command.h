/* SPDX-License-Identifier: GPL-2.0-only */
/* -command: sends a command such as stop or mark to a running collection, and shows its answer. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/options/options.h"

MUST_CHECK struct error *command_run(const struct options *options);

#endif
