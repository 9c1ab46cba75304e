// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/jit/follower.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "base/channel.h"
#include "runtime/jit/attach.h"

#define PATIENCE (10 * SECOND)
#define MAX_MESSAGES 8 /* between two drains */

bool jit_follower_start(struct jit_follower *follower, const struct jit_brief *brief, int watch)
{
	*follower = (struct jit_follower){ .last_heard = clock_now() };
	follower->helper = helper_start("runsa-names", -1, &follower->channel);
	if (follower->helper < 0)
		return false;
	if (!follower->helper) {
		jit_follow(follower->channel, brief);
		_exit(0);
	}
	epoll_ctl(watch, EPOLL_CTL_ADD, follower->channel, &(struct epoll_event){ EPOLLIN });
	return true;
}

void jit_follower_dismiss(struct jit_follower *follower, int watch, struct lingering *lingering)
{
	if (follower->channel >= 0)
		epoll_ctl(watch, EPOLL_CTL_DEL, follower->channel, NULL);
	helper_dismiss(follower->helper, &follower->channel, lingering);
}

bool jit_follower_send(const struct jit_follower *follower, const struct jit_request *request)
{
	return parcel_send(follower->channel, request, sizeof(*request), -1);
}

void jit_follower_hurry(const struct jit_follower *follower)
{
	shutdown(follower->channel, SHUT_WR);
}

static void take_message(struct jit_follower *follower, struct cursor message, jit_news_taker *take,
			 void *context)
{
	struct jit_news news = {};

	follower->last_heard = clock_now();
	while (jit_news_next(&message, &news)) {
		follower->is_waiting = news.kind == JIT_NEWS_WAITING;
		follower->is_done |= news.kind == JIT_NEWS_DONE;
		if (news.kind == JIT_NEWS_NAME || news.kind == JIT_NEWS_NOTE)
			take(context, &news);
	}
	vector_deinit(&news.lines);
}

/* If it ends with requests unread, a reset is reported ahead of its last messages. */
const char *jit_follower_poll(struct jit_follower *follower, jit_news_taker *take, void *context)
{
	static uint8_t message[JIT_MESSAGE_SIZE];

	for (int count = 0; count < MAX_MESSAGES && !follower->is_done; count++) {
		ssize_t size = recv(follower->channel, message, sizeof(message), MSG_DONTWAIT);

		if (size > 0)
			take_message(follower, cursor_over(message, size), take, context);
		else if (size < 0 && errno == EAGAIN)
			break;
		else if (!size || errno != ECONNRESET)
			return "the process that read its names failed";
	}
	if (clock_now() - follower->last_heard >
	    PATIENCE + (follower->is_waiting ? 2 * JIT_ATTACH_PATIENCE : 0))
		return "its filesystem did not answer for 10 seconds";
	return NULL;
}
