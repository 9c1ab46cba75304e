/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Messages between two of runsa's processes, over a local socket that keeps their boundaries. A
 * message can pass one descriptor along with its bytes.
 */
#ifndef BASE_CHANNEL_H
#define BASE_CHANNEL_H

#include "base/error.h"

/* Sends without waiting, and returns whether it could. @fd may be -1, and stays the caller's. */
bool channel_send(int channel, const void *message, size_t size, int fd);

/*
 * Waits for a message, and returns whether it has @size bytes. Unless @fd is NULL, *@fd gets the
 * descriptor that came with it, or -1.
 */
bool channel_receive(int channel, void *message, size_t size, int *fd);

/* Like channel_receive(), but does not wait, and returns what recv() would. */
ssize_t channel_poll(int channel, void *message, size_t size, int *fd);

/* The message with which a worker says how its job is going, or why it has failed. */
struct channel_status {
	int code; /* whose meaning the two sides agree on */
	char *text;
	struct error *error; /* or NULL */
};

/* Sends a status, and waits for room to do so. @text and @error may be NULL. */
void channel_send_status(int channel, int code, const char *text, const struct error *error);

/* Waits for a status, whose text and error the caller must free. False if the sender has gone. */
bool channel_receive_status(int channel, struct channel_status *status);

#endif
