/* SPDX-License-Identifier: GPL-2.0-only */
/* -top: collects without end, and shows the hotspots of the last few seconds on a live screen. */
#ifndef CLI_TOP_TOP_H
#define CLI_TOP_TOP_H

#include "cli/options/options.h"

MUST_CHECK struct error *top_run(const struct options *options);

#endif
