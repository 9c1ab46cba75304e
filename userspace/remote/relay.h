/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * On the remote host, passes each -command from the user to the collection's control socket, and
 * its answer back. proxy.h is the other end.
 */
#ifndef REMOTE_RELAY_H
#define REMOTE_RELAY_H

#include "remote/link.h"

struct relayed_command {
	struct buffer request;
	int fd; /* -1 until the collection listens */
	struct buffer reply; /* the payload of FRAME_ANSWER */
};

struct relay {
	VECTOR(struct relayed_command) waiting; /* in order */
};

void relay_deinit(struct relay *relay);

/* Takes the payload of FRAME_COMMAND. */
void relay_add(struct relay *relay, const struct cursor *request);

/* A descriptor that is readable when the next answer has come, or -1. */
int relay_fd(const struct relay *relay);

/*
 * Sends the waiting commands to the collection into @result, and takes its answers. Returns whether
 * there are any.
 */
bool relay_advance(struct relay *relay, const char *result);

/* Queues the answers that have come on @link, and forgets their commands. */
void relay_send_answers(struct relay *relay, struct link *link);

#endif
