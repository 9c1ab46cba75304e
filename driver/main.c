// SPDX-License-Identifier: GPL-2.0-only
/*
 * Loading and unloading the module. A loaded module touches no counter and hooks nothing until a
 * collection is configured.
 *
 * The folders below are listed from the top layer down. Each uses only those after it.
 *
 *  control/     the device, netlink, hotplug, and the life of a collection
 *  pmu/         the sampler that programs the counters itself
 *  sampler/     what all samplers share, and those on perf and on a timer
 *  tracking/    records of tasks, mappings, cgroups and context switches
 *  collection/  the state of a collection and of each CPU in it
 *  stack/       walking kernel and user stacks in an interrupt
 *  code/        which file is mapped where, and its unwind table
 *  base/        rings, periods, throttling, and differences between kernels
 */
#include <linux/module.h>

#include "driver/collection/files.h"
#include "driver/control/device.h"
#include "driver/control/hotplug.h"
#include "driver/control/lifecycle.h"
#include "driver/control/netlink.h"
#include "driver/stack/entry.h"

static int __init sampdrv_init(void)
{
	int error;

	sampdrv_entry_init();
	error = sampdrv_files_init();
	if (error)
		return error;
	error = sampdrv_hotplug_register();
	if (error)
		goto remove_files;
	error = sampdrv_netlink_register(sampdrv_collection_stop_by_id);
	if (error)
		goto remove_hotplug;
	/* Last, because user space may open the device as soon as it exists. */
	error = sampdrv_device_register();
	if (error)
		goto remove_netlink;
	return 0;

remove_netlink:
	sampdrv_netlink_unregister();
remove_hotplug:
	sampdrv_hotplug_unregister();
remove_files:
	sampdrv_files_exit();
	return error;
}

static void __exit sampdrv_exit(void)
{
	sampdrv_device_unregister();
	sampdrv_netlink_unregister();
	sampdrv_hotplug_unregister();
	sampdrv_files_exit();
}

module_init(sampdrv_init);
module_exit(sampdrv_exit);
MODULE_DESCRIPTION("Sampling driver of the runsa profiler");
MODULE_LICENSE("GPL");
MODULE_VERSION(SAMPDRV_VERSION);
