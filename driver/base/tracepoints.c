// SPDX-License-Identifier: GPL-2.0-only
#include "driver/base/tracepoints.h"

static void match(struct tracepoint *tracepoint, void *argument)
{
	struct sampdrv_hook *hook = argument;

	if (!strcmp(tracepoint->name, hook->name))
		hook->tracepoint = tracepoint;
}

static int attach(struct sampdrv_hook *hook, void *data)
{
	for_each_kernel_tracepoint(match, hook);
	return hook->tracepoint ?
		       tracepoint_probe_register(hook->tracepoint, hook->function, data) :
		       -ENOENT;
}

int sampdrv_tracepoints_attach(struct sampdrv_hook *hooks, unsigned int count, void *data)
{
	unsigned int i;

	for (i = 0; i < count; i++) {
		int error = attach(&hooks[i], data);

		if (error) {
			sampdrv_tracepoints_detach(hooks, i, data);
			return error;
		}
	}
	return 0;
}

void sampdrv_tracepoints_detach(struct sampdrv_hook *hooks, unsigned int count, void *data)
{
	while (count--)
		tracepoint_probe_unregister(hooks[count].tracepoint, hooks[count].function, data);
	tracepoint_synchronize_unregister();
}
