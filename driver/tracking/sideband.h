/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The sideband: the records that give samples their meaning. Hooks on fork, exec, rename, exit,
 * executable mappings and moves between cgroups write a record to each collection that tracks the
 * task. They also keep each collection's targets and address spaces up to date.
 *
 * All collections share one set of hooks. A hook runs in the task that caused the event. It finds
 * the collections through RCU, writes to the current CPU's sideband ring, and does not sleep.
 */
#ifndef SAMPDRV_SIDEBAND_H
#define SAMPDRV_SIDEBAND_H

/*
 * The hooks are attached while anybody has a reference. These sleep and take the CPU hotplug lock,
 * so the caller must hold neither that nor sampdrv_lock.
 */
int sampdrv_sideband_get(void);
void sampdrv_sideband_put(void);

#endif
