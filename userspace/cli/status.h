/* SPDX-License-Identifier: GPL-2.0-only */
/* -status, -follow and -stop-collection: the driver's collections, for an administrator. */
#ifndef CLI_STATUS_H
#define CLI_STATUS_H

#include "cli/options/options.h"

/* With -follow it returns only on an error. */
MUST_CHECK struct error *status_run(const struct options *options);

#endif
