// SPDX-License-Identifier: GPL-2.0-only
#include "remote/relay.h"

#include <errno.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "control/call.h"

static void call_deinit(struct relayed_command *call)
{
	buffer_deinit(&call->request);
	buffer_deinit(&call->reply);
	cleanup_close(&call->fd);
}

void relay_deinit(struct relay *relay)
{
	vector_deinit_each(call, &relay->waiting, call_deinit(call));
}

void relay_add(struct relay *relay, const struct cursor *request)
{
	struct relayed_command call = { .fd = -1 };

	buffer_append(&call.request, request->position, request->left);
	vector_push(&relay->waiting, call);
}

int relay_fd(const struct relay *relay)
{
	vector_for_each(call, &relay->waiting) {
		if (call->fd >= 0)
			return call->fd;
	}
	return -1;
}

static void ask(struct relayed_command *call, const char *result)
{
	call->fd = control_dial(result, SECOND);
	if (call->fd >= 0)
		send(call->fd, call->request.items, call->request.count, MSG_NOSIGNAL);
}

static void hear(struct relayed_command *call)
{
	char answer[LINK_CHUNK_SIZE];
	ssize_t size = recv(call->fd, answer, sizeof(answer), MSG_DONTWAIT);

	if (size < 0 && errno == EAGAIN)
		return;
	cleanup_close(&call->fd);
	buffer_string(&call->reply, (const char *)call->request.items);
	buffer_append(&call->reply, answer, MAX(size, 0));
}

bool relay_advance(struct relay *relay, const char *result)
{
	bool has_answers = false;

	vector_for_each(call, &relay->waiting) {
		if (call->fd < 0 && !call->reply.count)
			ask(call, result);
		if (call->fd >= 0)
			hear(call);
		has_answers |= call->reply.count > 0;
	}
	return has_answers;
}

void relay_send_answers(struct relay *relay, struct link *link)
{
	size_t kept = 0;

	vector_for_each(call, &relay->waiting) {
		if (!call->reply.count) {
			relay->waiting.items[kept++] = *call;
			continue;
		}
		link_send(link, FRAME_ANSWER, call->reply.items, call->reply.count);
		call_deinit(call);
	}
	relay->waiting.count = kept;
}
