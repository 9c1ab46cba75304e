/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The life of a collection. It is created paused, may be started and paused any number of times,
 * and ends once. Ending gives the counters back, and leaves the rings and statistics readable until
 * the collection is destroyed.
 *
 * All of these run in process context and may sleep. They take the locks that they need, except for
 * sampdrv_collection_end().
 */
#ifndef SAMPDRV_LIFECYCLE_H
#define SAMPDRV_LIFECYCLE_H

#include "driver/collection/collection.h"

/*
 * Makes a paused collection from a valid configuration. @owner must outlive it. On failure it
 * returns an ERR_PTR, and sets the refusal in @config if there is one.
 */
struct sampdrv_collection *sampdrv_collection_create(const struct sampdrv_owner *owner,
						     struct sampdrv_config *config,
						     const struct sampdrv_event *events);

/* Ends the collection if need be, and frees it. */
void sampdrv_collection_destroy(struct sampdrv_collection *collection);

/* These fail with -EALREADY once the collection has ended. */
int sampdrv_collection_set_running(struct sampdrv_collection *collection, bool running);
int sampdrv_collection_skip_cpu(struct sampdrv_collection *collection, unsigned long number);
int sampdrv_collection_stop(struct sampdrv_collection *collection, enum sampdrv_ending ending);

/* The same on an administrator's behalf, or -ENOENT if no collection has that id. */
int sampdrv_collection_stop_by_id(u32 id);

/* sampdrv_collection_stop() for a caller that holds sampdrv_lock, with CPU hotplug kept out. */
int sampdrv_collection_end(struct sampdrv_collection *collection, enum sampdrv_ending ending);

#endif
