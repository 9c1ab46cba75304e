/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The collection behind -top: a flight recorder in a process of its own, so that neither the screen
 * nor naming holds it up. However runsa ends, that stops, and removes a result that was not asked for.
 */
#ifndef CLI_TOP_COLLECTOR_H
#define CLI_TOP_COLLECTOR_H

#include "session/collection.h"

struct top_collector {
	pid_t pid;
	int fd; /* readable once the collection has ended */
	char *result;
	char *reason; /* why it ended, or NULL */
};

/* Returns once samples are being taken. Without a result pattern in @plan, the result is temporary. */
MUST_CHECK struct error *top_collector_start(struct top_collector *collector,
					     const struct collection_plan *plan);

/* Ends the collection, and returns its error. The result can still be read. */
MUST_CHECK struct error *top_collector_stop(struct top_collector *collector);
void top_collector_deinit(struct top_collector *collector);

#endif
