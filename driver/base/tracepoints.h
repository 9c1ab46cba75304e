/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Attaching functions to kernel tracepoints. Those that the driver needs are not exported to
 * modules, so they are looked up by name. Both functions may sleep, and take the CPU hotplug lock.
 */
#ifndef SAMPDRV_TRACEPOINTS_H
#define SAMPDRV_TRACEPOINTS_H

#include <linux/tracepoint.h>

struct sampdrv_hook {
	const char *name;
	void *function; /* the caller checks its type, with check_trace_callback_type_NAME() */
	struct tracepoint *tracepoint; /* set by attaching */
};

/* Attaches all of @hooks or none. Each function gets @data as its first argument. */
int sampdrv_tracepoints_attach(struct sampdrv_hook *hooks, unsigned int count, void *data);

/* When this returns, none of the functions is still running on any CPU. */
void sampdrv_tracepoints_detach(struct sampdrv_hook *hooks, unsigned int count, void *data);

#endif
