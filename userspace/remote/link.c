// SPDX-License-Identifier: GPL-2.0-only
#include "remote/link.h"

#include <errno.h>
#include <fcntl.h>
#include <xxhash.h>

#include "base/clock.h"

#define MAX_FRAME_SIZE (8 << 20) /* more than the kernel allows a command line */
#define BUSY_SIZE (4 * (size_t)LINK_CHUNK_SIZE)
#define PING_INTERVAL (SECOND / 2)

struct header {
	uint32_t type;
	uint32_t size;
	uint64_t checksum; /* XXH3-64 of the payload, seeded with the type */
};

void link_init(struct link *link, int in, int out)
{
	*link = (struct link){ .in = in, .out = out };
	fcntl(in, F_SETFL, O_NONBLOCK);
	fcntl(out, F_SETFL, O_NONBLOCK);
}

void link_deinit(struct link *link)
{
	cleanup_close(&link->in);
	cleanup_close(&link->out);
	buffer_deinit(&link->received);
	buffer_deinit(&link->queued);
	buffer_deinit(&link->payload);
}

void link_set_timeout(struct link *link, uint64_t timeout)
{
	link->timeout = timeout;
	link->heard = link->pinged = clock_now();
}

void link_send(struct link *link, enum frame_type type, const void *bytes, size_t size)
{
	struct header header = { type, size, XXH3_64bits_withSeed(bytes, size, type) };

	if (link->failure)
		return;
	buffer_append(&link->queued, &header, sizeof(header));
	buffer_append(&link->queued, bytes, size);
}

bool link_is_busy(const struct link *link)
{
	return !link->failure && link->queued.count >= BUSY_SIZE;
}

static bool has_frame(const struct link *link, struct header *header)
{
	struct cursor cursor = cursor_over(link->received.items, link->received.count);

	cursor_copy(&cursor, header, sizeof(*header));
	return !cursor.failed && header->size <= cursor.left;
}

static bool fail_as_damaged(struct link *link)
{
	link->failure = "delivered damaged data";
	link->received.count = 0;
	return false;
}

static bool take_any(struct link *link, struct frame *frame)
{
	struct buffer *received = &link->received;
	struct header header;
	bool is_whole = has_frame(link, &header);

	if (header.size > MAX_FRAME_SIZE || header.type > FRAME_OUTCOME)
		return fail_as_damaged(link);
	if (!is_whole)
		return false;
	link->payload.count = 0;
	buffer_append(&link->payload, received->items + sizeof(header), header.size);
	buffer_drop(received, sizeof(header) + header.size);
	if (XXH3_64bits_withSeed(link->payload.items, header.size, header.type) != header.checksum)
		return fail_as_damaged(link);
	*frame = (struct frame){ header.type, cursor_over(link->payload.items, header.size) };
	return true;
}

bool link_take(struct link *link, struct frame *frame)
{
	while (take_any(link, frame)) {
		if (frame->type != FRAME_PING)
			return true;
	}
	return false;
}

bool link_read(struct link *link)
{
	struct buffer *received = &link->received;
	ssize_t got;

	if (link->failure)
		return false;
	vector_reserve(received, LINK_CHUNK_SIZE);
	got = read(link->in, received->items + received->count, LINK_CHUNK_SIZE);
	if (got > 0) {
		received->count += got;
		link->heard = clock_now();
	} else if (!got || (errno != EAGAIN && errno != EINTR)) {
		link->failure = "was closed";
	}
	return got > 0;
}

/* A peer that has stopped reading may still have sent something, so only a read ends a link. */
static void write_some(struct link *link)
{
	struct buffer *queued = &link->queued;
	ssize_t put = write(link->out, queued->items + link->written,
			    queued->count - link->written);

	if (put >= 0)
		link->written += put;
	else if (errno != EAGAIN && errno != EINTR)
		link->written = queued->count;
	if (link->written >= queued->count / 2) {
		buffer_drop(queued, link->written);
		link->written = 0;
	}
}

static void ping(struct link *link)
{
	if (!link->timeout || link->queued.count || clock_now() - link->pinged < PING_INTERVAL)
		return;
	link->pinged = clock_now();
	link_send(link, FRAME_PING, NULL, 0);
}

void link_wait(struct link *link, struct pollfd *others, size_t other_count)
{
	struct pollfd sources[2 + LINK_MAX_OTHERS];
	struct header header;
	/*
	 * While received frames wait to be taken, nothing is read, and that is no silence of the
	 * peer.
	 */
	bool listens = !link->failure && (!link->timeout || !has_frame(link, &header));

	ping(link);
	sources[0] = (struct pollfd){ listens ? link->in : -1, POLLIN };
	sources[1] = (struct pollfd){ link->queued.count && !link->failure ? link->out : -1,
				      POLLOUT };
	for (size_t i = 0; i < other_count; i++)
		sources[2 + i] = (struct pollfd){ others[i].fd, others[i].events };
	poll(sources, 2 + other_count, PING_INTERVAL / MILLISECOND);
	for (size_t i = 0; i < other_count; i++)
		others[i].revents = sources[2 + i].revents;
	if (sources[1].revents)
		write_some(link);
	if (!listens)
		link->heard = clock_now();
	else if (link->in >= 0 && !link_read(link) && link->timeout &&
		 clock_now() - link->heard > link->timeout)
		link->failure = link->failure ?: "fell silent";
}

void link_flush(struct link *link)
{
	while (link->queued.count && !link->failure)
		link_wait(link, NULL, 0);
}
