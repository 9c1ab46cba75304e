/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Receives all the results of one remote job, and acknowledges each. Those that a flight recorder
 * has saved come first, each into a directory of its own. The collection's own result comes last.
 */
#ifndef REMOTE_INBOX_H
#define REMOTE_INBOX_H

#include "remote/connection.h"
#include "remote/receive.h"
#include "result/snapshot.h"

struct inbox {
	struct connection *connection;
	const struct result_directory *own; /* NULL if no result is expected */
	size_t max_spikes; /* how many triggered results are kept; the oldest are removed */
	bool has_arrived; /* the collection's own */
	struct receiver receiver;
	struct result_snapshot saved; /* while one is under way */
	struct strings spikes; /* their suffixes */
	char *last_dump; /* likewise, or NULL */
	size_t dump_count;
	uint64_t progress_time;
};

/* Removes a result that has not arrived whole. */
void inbox_deinit(struct inbox *inbox);

/* Takes FRAME_RESULT, FRAME_FILE and FRAME_DATA, and refuses the others. */
MUST_CHECK struct error *inbox_take(struct inbox *inbox, struct frame *frame);

#endif
