/* SPDX-License-Identifier: GPL-2.0-only */
/* Sends the files of one result from the remote host, as fast as the link takes them. */
#ifndef REMOTE_SEND_H
#define REMOTE_SEND_H

#include "base/error.h"
#include "remote/link.h"

struct outgoing_file {
	char *path; /* in the result */
	uint64_t size;
};

struct sender {
	struct link *link;
	char *root;
	VECTOR(struct outgoing_file) files;
	size_t started; /* how many of them */
	int fd;
	uint64_t left; /* of the file in progress */
};

/* Announces the result at @root. It is to be deinitialised after an error too. */
MUST_CHECK struct error *sender_init(struct sender *sender, struct link *link, const char *root,
				     const char *suffix);
void sender_deinit(struct sender *sender);

/* Queues more, until the link is busy or all is queued. */
MUST_CHECK struct error *sender_advance(struct sender *sender);

#endif
