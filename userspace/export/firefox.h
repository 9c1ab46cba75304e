/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The Firefox Profiler's processed format, in version 57, which later versions of it upgrade. Each
 * thread has its samples, with lines and inlined functions, and its ITT tasks and waits as
 * markers. firefox.c writes what the threads share, and firefox_thread.c writes one thread.
 */
#ifndef EXPORT_FIREFOX_H
#define EXPORT_FIREFOX_H

#include "export/lanes.h"

enum firefox_category {
	FIREFOX_OTHER,
	FIREFOX_USER,
	FIREFOX_KERNEL,
	FIREFOX_GENERATED,
	FIREFOX_TASK,
	FIREFOX_WAIT,
};

struct firefox {
	struct export_lanes lanes;
	struct names strings;
	struct pool libraries; /* modules, by address */
	struct json json;
};

/* The first of the @lanes also gets the collection's marks. */
void firefox_write_thread(struct firefox *firefox, const struct export_lane *lane, bool first);

#endif
