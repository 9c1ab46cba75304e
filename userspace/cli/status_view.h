/* SPDX-License-Identifier: GPL-2.0-only */
/* Collections and their events, as text, CSV and JSON. See docs/reference/administration.md. */
#ifndef CLI_STATUS_VIEW_H
#define CLI_STATUS_VIEW_H

#include "output/table.h"
#include "sampler/driver/admin.h"

struct status_view {
	FILE *out;
	enum table_format format;
	bool follows; /* CSV and JSON are then a stream of dated events, one on each line */
	struct table table; /* of CSV or JSON; starts zeroed */
};

/* A view that follows may list more than once. */
void status_view_list(struct status_view *view, const struct admin_collections *collections);

/* One line, after the first listing. @event is not ADMIN_MISSED. */
void status_view_event(struct status_view *view, const struct admin_event *event);

#endif
