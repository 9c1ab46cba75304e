/* SPDX-License-Identifier: GPL-2.0-only */
/* Attaching to tracepoints that are not exported, and so must be found by name. */
#ifndef SAMPDRV_TRACEPOINTS_H
#define SAMPDRV_TRACEPOINTS_H

#include <linux/tracepoint.h>

struct sampdrv_hook {
	const char *name;
	void *function; /* whose type the caller has checked */
	struct tracepoint *tracepoint;
};

/* All or none. Each function gets @data first. */
int sampdrv_tracepoints_attach(struct sampdrv_hook *hooks, unsigned int count, void *data);

/* Returns once none of them is running. */
void sampdrv_tracepoints_detach(struct sampdrv_hook *hooks, unsigned int count, void *data);

#endif
