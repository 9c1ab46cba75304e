/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking in a target's results: those that its flight recorder saves, and last its own. */
#ifndef REMOTE_INBOX_H
#define REMOTE_INBOX_H

#include "remote/connection.h"
#include "remote/receive.h"
#include "result/snapshot.h"

struct reception {
	struct connection *connection;
	const struct result_directory *own; /* NULL if no result is expected */
	size_t max_spikes; /* that are kept; the oldest give way */
	bool has_arrived; /* the collection's own */
	struct arrival arrival;
	struct result_snapshot saved; /* while one is under way */
	struct strings spikes; /* their suffixes */
	char *last_dump; /* likewise, or NULL */
	size_t dump_count;
	uint64_t progress_time;
};

/* Removes a result that has not arrived whole. */
void reception_deinit(struct reception *reception);

/* Takes FRAME_RESULT, FRAME_FILE and FRAME_DATA, and refuses the others. */
MUST_CHECK struct error *reception_take(struct reception *reception, struct frame *frame);

#endif
