/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Following CPU hotplug, suspend and reboot. A CPU loses its counters' registers in each of these,
 * so every collection detaches from it before, and attaches again after. The driver never vetoes
 * any of them: a collection that cannot attach again ends.
 */
#ifndef SAMPDRV_HOTPLUG_H
#define SAMPDRV_HOTPLUG_H

/* For loading and unloading the module, when there is no collection. */
int sampdrv_hotplug_register(void);
void sampdrv_hotplug_unregister(void);

#endif
