/* SPDX-License-Identifier: GPL-2.0-only */
/* The reports that need no stacks: summary, hotspots and hw-events. */
#ifndef REPORT_FLAT_H
#define REPORT_FLAT_H

#include "report/report.h"

/* As report_write(), for those. */
MUST_CHECK struct error *flat_write(struct profile *profile, const struct report_request *request,
				    FILE *out);

#endif
