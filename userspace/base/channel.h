/* SPDX-License-Identifier: GPL-2.0-only */
/* A message on a local socket, with a descriptor that may travel beside it. */
#ifndef BASE_CHANNEL_H
#define BASE_CHANNEL_H

#include <stdbool.h>
#include <sys/types.h>

/* Does not wait. @fd may be -1, and stays the caller's. */
bool parcel_send(int channel, const void *message, size_t size, int fd);

/* Waits for a message of exactly @size bytes. Sets *@fd, to -1 if none came. */
bool parcel_receive(int channel, void *message, size_t size, int *fd);

/* Likewise, but it does not wait, and returns what recv() would. */
ssize_t parcel_poll(int channel, void *message, size_t size, int *fd);

#endif
