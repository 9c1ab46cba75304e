// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/jit/follower.h"

#include <sys/socket.h>

#include "runtime/jit/attach.h"

#define TIMEOUT (10 * SECOND)
#define MAX_MESSAGES 8 /* between two drains */

bool jit_follower_start(struct jit_follower *follower, const struct jit_target *target)
{
	const struct worker_spec spec = { "runsa-names", jit_follow, target,
					  .death_signal = WORKER_OUTLIVES_RUNSA };

	*follower = (struct jit_follower){ .last_heard = clock_now() };
	if (!worker_start(&follower->worker, &spec))
		return false;
	worker_expect(&follower->worker, TIMEOUT);
	return true;
}

void jit_follower_finish(const struct jit_follower *follower)
{
	shutdown(worker_fd(&follower->worker), SHUT_WR);
}

static void take_message(struct jit_follower *follower, struct cursor message, jit_item_taker *take,
			 void *context)
{
	struct jit_item item = {};
	bool awaits_runtime = false;

	follower->last_heard = clock_now();
	while (jit_item_next(&message, &item)) {
		awaits_runtime = item.kind == JIT_ITEM_WAITING;
		follower->is_done |= item.kind == JIT_ITEM_DONE;
		if (item.kind == JIT_ITEM_NAME || item.kind == JIT_ITEM_NOTE)
			take(context, &item);
	}
	vector_deinit(&item.lines);
	worker_expect(&follower->worker, TIMEOUT + (awaits_runtime ? 2 * JIT_ATTACH_TIMEOUT : 0));
}

const char *jit_follower_poll(struct jit_follower *follower, jit_item_taker *take, void *context)
{
	static uint8_t message[JIT_MESSAGE_SIZE];

	for (int count = 0; count < MAX_MESSAGES && !follower->is_done; count++) {
		ssize_t size = worker_receive(&follower->worker, message, sizeof(message), NULL);

		if (size == WORKER_PENDING)
			break;
		if (size == WORKER_ENDED)
			return "the process that read its names failed";
		if (size == WORKER_TIMED_OUT)
			return "its filesystem did not answer for 10 seconds";
		take_message(follower, cursor_over(message, size), take, context);
	}
	return NULL;
}
