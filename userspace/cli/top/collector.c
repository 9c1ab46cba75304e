// SPDX-License-Identifier: GPL-2.0-only
#include "cli/top/collector.h"

#include <errno.h>
#include <signal.h>

#include "base/scratch.h"

/* The worker sends two statuses: the result's path when it starts, and why it has ended. */
struct messenger {
	struct collection_observer observer;
	int channel;
	char *reason;
};

static void send_start(struct collection_observer *observer, const struct collection_start *start)
{
	channel_send_status(container_of(observer, struct messenger, observer)->channel, 0,
			    start->result, NULL);
}

static void keep_reason(struct collection_observer *observer, const char *reason)
{
	container_of(observer, struct messenger, observer)->reason = xstrdup(reason);
}

/* It leaves the terminal's session, whose signals are meant for the screen alone. */
static void run_collection(int channel, const void *context)
{
	struct collection_plan plan = *(const struct collection_plan *)context;
	struct messenger messenger = { { .started = send_start, .stopped = keep_reason }, channel };
	struct collection_outcome outcome;
	char *scratch = NULL, nothing;
	struct error *error;

	setsid();
	error = plan.result_pattern ? NULL : scratch_create("top", &scratch);
	if (scratch)
		plan.result_pattern = xasprintf("%s/result", scratch);
	error = error ?: collection_run(&plan, &messenger.observer, &outcome);
	channel_send_status(channel, 0, messenger.reason, error);
	/* The result must stay until the screen has closed the channel. */
	channel_receive(channel, &nothing, 1, NULL);
	if (scratch)
		error_destroy(scratch_remove(scratch));
}

/* Waits for the next status, and puts its text in *@text. */
static struct error *await_status(const struct top_collector *collector, char **text)
{
	struct channel_status status;

	if (!channel_receive_status(worker_fd(&collector->worker), &status))
		return error_remedy(error_new("the collector has died"),
				    "dmesg tells whether it ran out of memory; then start again");
	*text = status.text;
	return status.error;
}

struct error *top_collector_start(struct top_collector *collector,
				  const struct collection_plan *plan)
{
	const struct worker_spec spec = { "runsa", run_collection, plan, .death_signal = SIGTERM };

	*collector = (struct top_collector){};
	if (!worker_start(&collector->worker, &spec))
		return error_errno(errno, "cannot start the collector");
	return await_status(collector, &collector->result);
}

struct error *top_collector_stop(struct top_collector *collector)
{
	kill(collector->worker.pid, SIGTERM);
	return await_status(collector, &collector->reason);
}

void top_collector_deinit(struct top_collector *collector)
{
	worker_join(&collector->worker);
	free(collector->result);
	free(collector->reason);
}
