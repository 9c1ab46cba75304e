/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The collection behind -top. It is a flight recorder in a worker process, so that drawing the
 * screen and looking up names cannot make it lose samples. However runsa ends, the worker stops and
 * removes its result, unless the user named one.
 */
#ifndef CLI_TOP_COLLECTOR_H
#define CLI_TOP_COLLECTOR_H

#include "base/worker.h"
#include "session/collection.h"

struct top_collector {
	struct worker worker; /* whose descriptor is readable once the collection has ended */
	char *result;
	char *reason; /* why it ended, or NULL */
};

/*
 * Returns once samples are being taken. Without a result pattern in @plan, the result is temporary.
 */
MUST_CHECK struct error *top_collector_start(struct top_collector *collector,
					     const struct collection_plan *plan);

/* Ends the collection, and returns its error. The result can still be read. */
MUST_CHECK struct error *top_collector_stop(struct top_collector *collector);
void top_collector_deinit(struct top_collector *collector);

#endif
