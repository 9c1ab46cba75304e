/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One end of a stream of checksummed frames, over a pair of descriptors. Only link_wait() and
 * link_flush() block, so a peer that is slow or gone cannot delay a signal. Each end sends pings,
 * and gives up when the other has been silent for too long.
 */
#ifndef REMOTE_LINK_H
#define REMOTE_LINK_H

#include <poll.h>

#include "base/buffer.h"
#include "base/cursor.h"
#include "remote/protocol.h"

#define LINK_CHUNK_SIZE (64 << 10)
#define LINK_MAX_OTHERS 6

struct frame {
	enum frame_type type;
	struct cursor payload; /* valid until the next frame is taken */
};

struct link {
	int in;
	int out;
	struct buffer received; /* before frames begin, its owner reads this as it likes */
	struct buffer queued; /* and likewise appends to this */
	size_t written; /* of those */
	struct buffer payload;
	uint64_t timeout; /* for silence; 0 for no pings and no limit */
	uint64_t heard;
	uint64_t pinged;
	const char *failure; /* once it has ended, in words that follow "the link" */
};

/* Takes over the descriptors, either of which may be -1. */
void link_init(struct link *link, int in, int out);
void link_deinit(struct link *link);

/* From now on the link sends pings, and fails after @timeout of silence. */
void link_set_timeout(struct link *link, uint64_t timeout);

/* Queues a frame. */
void link_send(struct link *link, enum frame_type type, const void *bytes, size_t size);

/* Whether enough is queued that bulk data should wait. */
bool link_is_busy(const struct link *link);

/* Waits until what is queued is written, or the link fails. */
void link_flush(struct link *link);

/* Takes the next frame, if a whole one has come. */
bool link_take(struct link *link, struct frame *frame);

/* Waits at most a second for the link or one of @others, and moves what bytes it can. */
void link_wait(struct link *link, struct pollfd *others, size_t other_count);

/* Reads what has come, without waiting. Returns whether there was anything. */
bool link_read(struct link *link);

#endif
