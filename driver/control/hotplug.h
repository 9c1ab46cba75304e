/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SAMPDRV_HOTPLUG_H
#define SAMPDRV_HOTPLUG_H

int sampdrv_hotplug_register(void);
void sampdrv_hotplug_unregister(void);

#endif
