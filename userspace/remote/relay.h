/* SPDX-License-Identifier: GPL-2.0-only */
/* On the target: giving the user's -command to the collection there, and returning its answer. */
#ifndef REMOTE_RELAY_H
#define REMOTE_RELAY_H

#include "remote/link.h"

struct call_in_hand {
	struct buffer request;
	int fd; /* -1 until the collection listens */
	struct buffer reply; /* the payload of FRAME_ANSWER */
};

struct calls {
	VECTOR(struct call_in_hand) waiting; /* in order */
};

void calls_deinit(struct calls *calls);

/* Takes the payload of FRAME_COMMAND. */
void calls_add(struct calls *calls, const struct cursor *request);

/* A descriptor that is readable when the next answer has come, or -1. */
int calls_fd(const struct calls *calls);

/* Asks the collection into @result, and takes its answers. Returns whether there are any. */
bool calls_advance(struct calls *calls, const char *result);

void calls_send_answers(struct calls *calls, struct link *link);

#endif
