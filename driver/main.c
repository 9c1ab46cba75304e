// SPDX-License-Identifier: GPL-2.0-only
/* Loading and unloading. A loaded module touches no counter and hooks nothing until it is used. */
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
