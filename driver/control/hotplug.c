// SPDX-License-Identifier: GPL-2.0-only
#include "driver/control/hotplug.h"

#include <linux/cpuhotplug.h>
#include <linux/reboot.h>
#include <linux/suspend.h>

#include "driver/control/lifecycle.h"
#include "driver/control/stage.h"

static enum cpuhp_state hotplug_state;

/*
 * Runs on the CPU that comes or goes, while it is online. The hotplug lock is held for writing, so
 * no other change of a stage is under way.
 */
static int follow_hotplug(unsigned int number, bool online)
{
	struct sampdrv_collection *collection;

	mutex_lock(&sampdrv_lock);
	list_for_each_entry(collection, &sampdrv_collections, link) {
		if (sampdrv_stage_update(collection, number, online))
			sampdrv_collection_end(collection, SAMPDRV_ENDING_CPU_FAILED);
	}
	mutex_unlock(&sampdrv_lock);
	return 0;
}

static int on_cpu_online(unsigned int number)
{
	return follow_hotplug(number, true);
}

static int on_cpu_offline(unsigned int number)
{
	return follow_hotplug(number, false);
}

static void set_suspended(bool suspended)
{
	struct sampdrv_collection *collection;

	sampdrv_lock_with_cpus();
	sampdrv_suspended = suspended;
	list_for_each_entry(collection, &sampdrv_collections, link) {
		if (sampdrv_stage_update_online(collection))
			sampdrv_collection_end(collection, SAMPDRV_ENDING_CPU_FAILED);
	}
	sampdrv_unlock_with_cpus();
}

/* Suspend takes the other CPUs offline, but not the boot CPU, which loses its registers too. */
static int follow_sleep(struct notifier_block *block, unsigned long action, void *unused)
{
	switch (action) {
	case PM_SUSPEND_PREPARE:
	case PM_HIBERNATION_PREPARE:
	case PM_RESTORE_PREPARE:
		set_suspended(true);
		break;
	case PM_POST_SUSPEND:
	case PM_POST_HIBERNATION:
	case PM_POST_RESTORE:
		set_suspended(false);
		break;
	}
	return NOTIFY_DONE;
}

/* A kernel started by kexec would find the counters running, and take them for the firmware's. */
static int follow_reboot(struct notifier_block *block, unsigned long action, void *unused)
{
	set_suspended(true);
	return NOTIFY_DONE;
}

static struct notifier_block sleep_notifier = { .notifier_call = follow_sleep };
static struct notifier_block reboot_notifier = { .notifier_call = follow_reboot };

int sampdrv_hotplug_register(void)
{
	int error = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, SAMPDRV_NAME ":online",
					      on_cpu_online, on_cpu_offline);

	if (error < 0)
		return error;
	hotplug_state = error;

	error = register_pm_notifier(&sleep_notifier);
	if (error)
		goto remove_hotplug;
	error = register_reboot_notifier(&reboot_notifier);
	if (error)
		goto remove_sleep;
	return 0;

remove_sleep:
	unregister_pm_notifier(&sleep_notifier);
remove_hotplug:
	cpuhp_remove_state_nocalls(hotplug_state);
	return error;
}

void sampdrv_hotplug_unregister(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&sleep_notifier);
	cpuhp_remove_state_nocalls(hotplug_state);
}
