/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The default action: runs a collection, with its messages, its progress line and its closing
 * report.
 */
#ifndef CLI_COLLECT_H
#define CLI_COLLECT_H

#include "cli/options/options.h"

/* Sets *@status to the command's, under -return-app-exitcode. */
MUST_CHECK struct error *collect(const struct options *options, int *status);

/* Whether the options ask for the closing report. */
MUST_CHECK struct error *collect_wants_report(const struct options *options, bool *wants_report);

#endif
