/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Moving a collection's CPUs between their stages:
 *
 *  detached  the sampler has nothing on the CPU
 *  attached  it has claimed the CPU's counters, and they are stopped
 *  sampling  they run
 *
 * The stage that a CPU should be in follows from the collection's state, whether the CPU is online
 * or skipped, and whether the machine is suspending. Whoever changes one of these calls an update,
 * which is the only way in which sampling starts and stops.
 *
 * All of this runs in process context, and may sleep. An update needs sampdrv_lock, and CPU hotplug
 * kept out: by its lock, or by being the hotplug callback.
 */
#ifndef SAMPDRV_STAGE_H
#define SAMPDRV_STAGE_H

#include "driver/collection/collection.h"

/* Whether the machine is suspending or rebooting. Under sampdrv_lock. */
extern bool sampdrv_suspended;

/*
 * Creates the struct sampdrv_cpu of a CPU that has none, as an update would. It needs no lock while
 * the collection is not yet on the list.
 */
int sampdrv_stage_prepare(struct sampdrv_collection *collection, unsigned int number);

/* Moves one CPU to the stage that it should be in. Only leaving the detached stage can fail. */
int sampdrv_stage_update(struct sampdrv_collection *collection, unsigned int number, bool online);

/* Updates each online CPU, and stops at the first that fails. */
int sampdrv_stage_update_online(struct sampdrv_collection *collection);

#endif
