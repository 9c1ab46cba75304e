/* SPDX-License-Identifier: GPL-2.0-only */
/* Hooks on tasks' lives, mappings and moves between cgroups, which write to every sideband. */
#ifndef SAMPDRV_SIDEBAND_H
#define SAMPDRV_SIDEBAND_H

/* The hooks are in place while anybody holds them. These take the CPU hotplug lock. */
int sampdrv_sideband_get(void);
void sampdrv_sideband_put(void);

#endif
