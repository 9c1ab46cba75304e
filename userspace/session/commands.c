// SPDX-License-Identifier: GPL-2.0-only
/* What -command does to a collection. docs/reference/formats.md lists the keys of the status. */
#include <string.h>

#include "base/clock.h"
#include "session/parts.h"

static double elapsed_seconds(const struct collection *collection)
{
	return (double)(collection->choice.sampler->time - collection->run.start_time) / SECOND;
}

static void say(struct collection *collection, const char *command, const char *text)
{
	control_answer(&collection->control, command,
		       json_pack("{so}", "message", control_text(text)));
}

static void refuse(struct collection *collection, const char *command, struct error *error)
{
	control_refuse(&collection->control, command, error);
	error_destroy(error);
}

/* The counts then include the samples up to the sampler's last change of state. */
static void catch_up(struct collection *collection)
{
	struct sampler *sampler = collection->choice.sampler;

	sampler->operations->drain(sampler, collection->context.sink);
	collection_save(collection, false);
}

static void obey_stop(struct collection *collection, const struct control_request *request)
{
	(void)request;
	collection->stop_request = collection->stop_request ?: "-command stop";
}

static void obey_detach(struct collection *collection, const struct control_request *request)
{
	(void)request;
	collection->stop_request = "-command detach";
	collection->targets.spares_command = true;
}

static void obey_pause(struct collection *collection, const struct control_request *request)
{
	bool was_paused = collection->context.is_paused;

	collection->resume_after = 0;
	collection->context.awaits_resume = false;
	collection_pause(collection);
	catch_up(collection);
	if (!was_paused)
		feature_tell(&collection->context, "Collection paused.");
	say(collection, request->command, was_paused ? "was paused already" : "is paused");
}

static void obey_resume(struct collection *collection, const struct control_request *request)
{
	bool was_paused = collection->context.is_paused;
	struct error *error = collection_resume(collection);

	if (error)
		refuse(collection, request->command, error);
	else
		say(collection, request->command, was_paused ? "is running" : "was not paused");
}

static void obey_mark(struct collection *collection, const struct control_request *request)
{
	AUTO_FREE char *text = NULL;

	catch_up(collection);
	result_add_mark(collection->context.writer, collection->choice.sampler->time,
			request->text);
	text = xasprintf("is marked at %.3f s", elapsed_seconds(collection));
	if (result_writer_flush(collection->context.writer))
		say(collection, request->command, text);
	else
		control_refuse(&collection->control, request->command,
			       collection->context.writer->error);
}

static json_t *seconds_or_null(uint64_t time)
{
	return time ? json_real((double)time / SECOND) : json_null();
}

static json_t *describe(const struct collection *collection)
{
	const struct collection_plan *plan = collection->plan;
	const struct result_counts *counts = &collection->context.stats.counts;
	json_t *samples = json_pack("{sI sI sI sI}", "taken", (json_int_t)counts->taken, "stored",
				    (json_int_t)counts->stored, "lost", (json_int_t)counts->lost,
				    "filtered", (json_int_t)counts->filtered);

	// clang-format off
	return json_pack("{ss si ss ss so sf so so sI so so sn}",
		"state", collection->context.is_paused ? "paused" : "running",
		"pid", getpid(),
		"analysis", collection->run.analysis,
		"sampler", collection->run.sampler,
		"target", control_text(collection->target),
		"elapsed_time", elapsed_seconds(collection),
		"duration", seconds_or_null(plan->duration),
		"samples", samples,
		"data_bytes", (json_int_t)feature_data_size(&collection->context),
		"data_limit_bytes", plan->data_limit ? json_integer((json_int_t)plan->data_limit) : json_null(),
		"ring_buffer", seconds_or_null(plan->window),
		"trigger");
	// clang-format on
}

static void obey_status(struct collection *collection, const struct control_request *request)
{
	json_t *status;

	catch_up(collection);
	status = describe(collection);
	features_call(&collection->context, describe, status);
	control_answer(&collection->control, request->command, status);
}

/* A flight recorder takes this command for itself. */
static void obey_dump(struct collection *collection, const struct control_request *request)
{
	refuse(collection, request->command,
	       error_remedy(error_new("only a collection with -ring-buffer has a window to dump"),
			    "this one keeps everything, and -report reads it while it runs"));
}

static const struct {
	const char *name;
	void (*obey)(struct collection *collection, const struct control_request *request);
} commands[] = {
	{ "stop", obey_stop },	   { "detach", obey_detach }, { "pause", obey_pause },
	{ "resume", obey_resume }, { "mark", obey_mark },     { "status", obey_status },
	{ "dump", obey_dump },
};

static void obey(struct collection *collection, const struct control_request *request)
{
	features_for_each(joined, &collection->context, obey)
		if (joined->feature->obey(joined->state, request))
			return;
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(request->command, commands[i].name)) {
			commands[i].obey(collection, request);
			return;
		}
	}
	refuse(collection, request->command,
	       error_remedy(error_new("the collection's runsa has no command '%.32s'",
				      request->command),
			    "give the command with that runsa, which is version " RUNSA_VERSION));
}

/* One at a time, so that no number of them keeps the rings waiting. */
void collection_obey(struct collection *collection)
{
	struct control_request request;

	if (control_next(&collection->control, &request))
		obey(collection, &request);
}

void collection_answer_last(struct collection *collection, const struct error *error)
{
	static const char *const endings[] = { "stop", "detach" };
	struct control_request request;

	control_withdraw(&collection->control);
	do {
		for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
			if (error)
				control_refuse(&collection->control, endings[i], error);
			else
				say(collection, endings[i], "has stopped, and its result is whole");
		}
	} while (control_next(&collection->control, &request));
}
