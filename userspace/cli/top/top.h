/* SPDX-License-Identifier: GPL-2.0-only */
/* -top: the hotspots of the last seconds, live. */
#ifndef CLI_TOP_TOP_H
#define CLI_TOP_TOP_H

#include "cli/options/options.h"

MUST_CHECK struct error *top_run(const struct options *options);

#endif
