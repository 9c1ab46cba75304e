/* SPDX-License-Identifier: GPL-2.0-only */
/* The Firefox Profiler's processed format, in version 57, which later versions upgrade. */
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
