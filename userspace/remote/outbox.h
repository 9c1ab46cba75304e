/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sends the results in a spool one after another, as fast as the link takes their files, and
 * removes each when the user's side has acknowledged it.
 */
#ifndef REMOTE_OUTBOX_H
#define REMOTE_OUTBOX_H

#include "remote/link.h"
#include "remote/spool.h"

struct outgoing_file {
	char *path; /* in the result */
	uint64_t size;
};

/* Set the spool and the link, set the descriptor to -1, and zero the rest. */
struct outbox {
	const struct spool *spool;
	struct link *link;
	struct error *error; /* stops all sending; the owner may take it at the end */
	char *root; /* the path of the result under way, or NULL */
	VECTOR(struct outgoing_file) files;
	size_t started; /* how many of them */
	int fd;
	uint64_t left; /* of the file in progress */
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
