// SPDX-License-Identifier: GPL-2.0-only
/* The reasons for which a collection stops, in the words that the result and the user get. */
#include <string.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "session/parts.h"

#define COMMAND_CHECK_INTERVAL (100 * MILLISECOND)

static const char *const endings[] = {
	[SAMPDRV_ENDING_ADMINISTRATOR] = "an administrator stopped it",
	[SAMPDRV_ENDING_OVERWRITTEN] = "another tool overwrote the counters' registers",
	[SAMPDRV_ENDING_CPU_FAILED] = "a CPU came online that could not be sampled",
};

const char *collection_describe_ending(enum sampdrv_ending ending)
{
	return (ending < ARRAY_SIZE(endings) ? endings[ending] : NULL) ?: "the driver ended it";
}

static char *describe_exit(const struct targets *targets)
{
	if (!targets->child)
		return xstrdup(targets->pids.count > 1 ? "the targets ended" : "the target ended");
	if (WIFSIGNALED(targets->status))
		return xasprintf("the command was killed by signal %d", WTERMSIG(targets->status));
	if (WEXITSTATUS(targets->status))
		return xasprintf("the command failed with status %d", WEXITSTATUS(targets->status));
	return xstrdup("the command ended");
}

static char *reach_data_limit(struct collection *collection)
{
	double megabytes = (double)collection->plan->data_limit / (1 << 20);
	AUTO_FREE char *note =
		xasprintf("the collection stopped early, at its data limit of %.4g MB; "
			  "-data-limit raises that",
			  megabytes);

	result_add_note(collection->context.writer, note);
	collection->cut_short = true;
	return xasprintf("the data limit of %.4g MB was reached", megabytes);
}

static const char *reason_to_cut_short(const struct collection *collection)
{
	enum sampdrv_ending ending = collection->choice.sampler->ending;

	if (recorder_has_failed(collection->context.recorder))
		return "the result could not be written";
	return ending ? collection_describe_ending(ending) : NULL;
}

static bool duration_has_passed(const struct collection *collection)
{
	uint64_t duration = collection->plan->duration;

	return duration && clock_now() - collection->start_time >= duration;
}

char *collection_reason_to_stop(struct collection *collection, bool signalled)
{
	int signal = signalled ? signals_take(&collection->signals) : 0;
	const char *reason;

	if (signal)
		return signal == SIGINT ? xstrdup("Ctrl-C") :
					  xasprintf("SIG%s", sigabbrev_np(signal));
	reason = reason_to_cut_short(collection);
	collection->cut_short = reason && !collection->stop_request;
	if (reason || collection->stop_request)
		return xstrdup(reason ?: collection->stop_request);
	if (targets_have_ended(&collection->targets) &&
	    (collection->plan->command || !collection->plan->containers.count))
		return describe_exit(&collection->targets);
	if (duration_has_passed(collection))
		return xstrdup("the duration passed");
	if (collection->plan->data_limit && !collection->plan->window &&
	    feature_data_size(&collection->context) >= collection->plan->data_limit)
		return reach_data_limit(collection);
	return NULL;
}

void collection_await_command(struct collection *collection)
{
	struct targets *targets = &collection->targets;

	if (!collection->cut_short || !targets->child || targets_have_ended(targets))
		return;
	feature_tell(&collection->context, "The command runs on without being sampled. "
					   "Ctrl-C ends it, and keeps the result.");
	while (!targets_have_ended(targets) && !duration_has_passed(collection) &&
	       !collection->signals.have_come) {
		loop_watch(&collection->loop, targets_fd(targets));
		loop_wake_within(&collection->loop, COMMAND_CHECK_INTERVAL);
		loop_wait(&collection->loop);
		signals_take(&collection->signals);
	}
}
