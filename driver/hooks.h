/* SPDX-License-Identifier: GPL-2.0-only */
/* Attaching to tracepoints that are not exported, and so must be found by name. */
#ifndef SAMPDRV_HOOKS_H
#define SAMPDRV_HOOKS_H

#include <linux/gfp.h>
#include <linux/tracepoint.h>

struct sampdrv_hook {
	const char *name;
	void *function; /* whose type the caller has checked */
	struct tracepoint *tracepoint;
};

/* What a hook allocates with. One that counts as an NMI may wake no task, not even kswapd. */
static inline gfp_t sampdrv_hook_gfp(void)
{
	return (in_nmi() ? GFP_NOWAIT & ~__GFP_KSWAPD_RECLAIM : GFP_NOWAIT) | __GFP_NOWARN;
}

/* All or none. Each function gets @data first. */
int sampdrv_hooks_attach(struct sampdrv_hook *hooks, unsigned int count, void *data);

/* Returns once none of them is running. */
void sampdrv_hooks_detach(struct sampdrv_hook *hooks, unsigned int count, void *data);

#endif
