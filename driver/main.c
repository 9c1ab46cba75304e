// SPDX-License-Identifier: GPL-2.0-only
/* Loading and unloading. A loaded module touches no counter and hooks nothing until it is used. */
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/reboot.h>
#include <linux/suspend.h>

#include "driver/collection/collection.h"
#include "driver/collection/files.h"
#include "driver/control/device.h"
#include "driver/control/netlink.h"
#include "driver/stack/entry.h"

static enum cpuhp_state hotplug_state;

/* The boot CPU never goes offline, yet it too loses its registers in sleep. */
static int follow_sleep(struct notifier_block *block, unsigned long action, void *unused)
{
	switch (action) {
	case PM_SUSPEND_PREPARE:
	case PM_HIBERNATION_PREPARE:
	case PM_RESTORE_PREPARE:
		sampdrv_collections_set_suspended(true);
		break;
	case PM_POST_SUSPEND:
	case PM_POST_HIBERNATION:
	case PM_POST_RESTORE:
		sampdrv_collections_set_suspended(false);
		break;
	}
	return NOTIFY_DONE;
}

/* A kernel started by kexec would take running counters for the firmware's. */
static int follow_reboot(struct notifier_block *block, unsigned long action, void *unused)
{
	sampdrv_collections_set_suspended(true);
	return NOTIFY_DONE;
}

static struct notifier_block sleep_notifier = { .notifier_call = follow_sleep };
static struct notifier_block reboot_notifier = { .notifier_call = follow_reboot };

static int __init sampdrv_init(void)
{
	int error;

	sampdrv_entry_init();
	error = sampdrv_files_init();
	if (error)
		return error;
	error = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, SAMPDRV_NAME ":online",
					  sampdrv_collections_cpu_online,
					  sampdrv_collections_cpu_offline);
	if (error < 0)
		goto remove_files;
	hotplug_state = error;

	error = register_pm_notifier(&sleep_notifier);
	if (error)
		goto remove_hotplug;
	error = register_reboot_notifier(&reboot_notifier);
	if (error)
		goto remove_sleep;
	error = sampdrv_netlink_register();
	if (error)
		goto remove_reboot;
	error = sampdrv_device_register();
	if (error)
		goto remove_netlink;
	return 0;

remove_netlink:
	sampdrv_netlink_unregister();
remove_reboot:
	unregister_reboot_notifier(&reboot_notifier);
remove_sleep:
	unregister_pm_notifier(&sleep_notifier);
remove_hotplug:
	cpuhp_remove_state_nocalls(hotplug_state);
remove_files:
	sampdrv_files_exit();
	return error;
}

static void __exit sampdrv_exit(void)
{
	sampdrv_device_unregister();
	sampdrv_netlink_unregister();
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&sleep_notifier);
	cpuhp_remove_state_nocalls(hotplug_state);
	sampdrv_files_exit();
}

module_init(sampdrv_init);
module_exit(sampdrv_exit);
MODULE_DESCRIPTION("Sampling driver of the runsa profiler");
MODULE_LICENSE("GPL");
MODULE_VERSION(SAMPDRV_VERSION);
