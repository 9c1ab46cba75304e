/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sends the results in a spool one after another, and removes each when the user's side has
 * acknowledged it.
 */
#ifndef REMOTE_OUTBOX_H
#define REMOTE_OUTBOX_H

#include "remote/send.h"
#include "remote/spool.h"

struct outbox {
	const struct spool *spool;
	struct link *link;
	struct sender sender;
	bool is_sending;
	bool is_closed; /* nothing more is sent */
	struct error *error; /* why, for the owner to take */
};

void outbox_deinit(struct outbox *outbox);

/*
 * Queues what the link has room for, and returns whether a result is under way. The collection's
 * own goes last, and only if it @has_ended.
 */
bool outbox_advance(struct outbox *outbox, bool has_ended);

/* Takes FRAME_RECEIPT: removes the result that was being sent. */
void outbox_take_receipt(struct outbox *outbox);

#endif
