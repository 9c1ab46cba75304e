/* SPDX-License-Identifier: GPL-2.0-only */
/* -serve: the viewer for a folder of results, until a signal ends it. */
#ifndef CLI_SERVE_H
#define CLI_SERVE_H

#include "cli/options/options.h"

MUST_CHECK struct error *serve(const struct options *options);

#endif
