// SPDX-License-Identifier: GPL-2.0-only
#include "flight/flight.h"

#include "base/clock.h"
#include "control/control.h"
#include "flight/trigger.h"
#include "flight/window.h"

/* How long a save waits for the files of its last samples to be copied. */
#define SAVE_TIMEOUT (10 * SECOND)

/* Of the trigger's conditions, at the start and in the status. */
#define MOST_TOLD 4
#define MOST_LISTED 10

struct flight {
	struct feature_context *context;
	struct window window;
	struct trigger trigger;
	uint64_t wanted_since; /* when a save was asked for that is still to be made, or 0 */
	bool wants_dump;
	char *spike; /* the one to be saved, in words; or NULL */
	uint32_t dump_number; /* the last that was used */
	uint32_t spike_number;
	struct strings spikes; /* the suffixes of those that are kept, oldest first */
};

static const char *note_for_saved(const struct feature_context *context)
{
	if (recorder_awaits_workers(context->recorder))
		return "some files were still being read when this was saved, so names or samples "
		       "may be missing";
	return containers_note(context->containers);
}

/* Sets *@suffix, to be freed, to what the new result's name has beyond the collection's. */
static struct error *save_window(struct flight *flight, const char *kind, uint32_t *number,
				 const char *reason, char **suffix)
{
	const struct feature_context *context = flight->context;
	CLEANUP(result_snapshot_deinit) struct result_snapshot snapshot;
	AUTO_FREE char *path = NULL;
	struct error *error;

	result_snapshot_init(&snapshot, context->directory, kind, number);
	window_save(&flight->window, &snapshot, note_for_saved(context), reason);
	error = result_snapshot_publish(&snapshot);
	if (error)
		return error;
	*suffix = xstrdup(snapshot.suffix);
	path = result_snapshot_path(context->directory->path, *suffix);
	feature_tell(context, "Saved %s: %s.", path, reason);
	return NULL;
}

static void save_dump(struct flight *flight)
{
	struct control *control = flight->context->control;
	AUTO_FREE char *suffix = NULL;
	struct error *error = save_window(flight, "dump", &flight->dump_number, "-command dump",
					  &suffix);

	if (error)
		control_refuse(control, "dump", error);
	else
		control_answer(control, "dump", json_pack("{ss}", "suffix", suffix));
	error_destroy(error);
}

static void save_spike(struct flight *flight)
{
	struct collection_observer *observer = flight->context->observer;
	struct strings *saved = &flight->spikes;
	char *suffix = NULL;
	struct error *error = save_window(flight, "spike", &flight->spike_number, flight->spike,
					  &suffix);

	if (error) {
		if (observer->trouble)
			observer->trouble(observer, error);
		error_destroy(error);
		return;
	}
	vector_push(saved, suffix);
	if (saved->count <= flight->context->plan->max_saved)
		return;
	result_snapshot_remove(flight->context->directory, saved->items[0]);
	free(saved->items[0]);
	vector_remove(saved, 0);
}

static void save_wanted(struct flight *flight)
{
	if (!flight->wanted_since)
		return;
	flight->context->next_segment(flight->context, true);
	if (recorder_has_failed(flight->context->recorder))
		return;
	if (flight->wants_dump)
		save_dump(flight);
	if (flight->spike)
		save_spike(flight);
	free(steal(flight->spike));
	flight->wants_dump = false;
	flight->wanted_since = 0;
}

static void look_for_spike(struct flight *flight, uint64_t time)
{
	const struct feature_context *context = flight->context;
	const struct gauge *gauge = trigger_look(&flight->trigger, time);
	AUTO_FREE char *condition = gauge ? trigger_describe(&flight->trigger, gauge) : NULL;

	if (!gauge)
		return;
	free(flight->spike);
	flight->spike = xasprintf("a spike, with %s", condition);
	flight->wanted_since = flight->wanted_since ?: time;
	result_add_mark(context->writer,
			MAX(gauge->spike.since, context->oldest.before.counts.time), flight->spike);
}

static void tick(void *state)
{
	struct flight *flight = state;
	struct feature_context *context = flight->context;
	uint64_t time = context->sampler->time;

	if (context->is_paused)
		trigger_reset(&flight->trigger);
	else
		look_for_spike(flight, time);
	if (!recorder_awaits_workers(context->recorder) ||
	    time - flight->wanted_since >= SAVE_TIMEOUT)
		save_wanted(flight);
	if (window_wants_segment(&flight->window, time))
		context->next_segment(context, false);
	/* While a save waits, the window keeps its start. */
	window_slide(&flight->window, flight->wanted_since ?: time);
}

static bool obey(void *state, const struct control_request *request)
{
	struct flight *flight = state;

	if (strcmp(request->command, "dump") != 0)
		return false;
	flight->wants_dump = true;
	flight->wanted_since = flight->wanted_since ?: flight->context->sampler->time;
	tick(flight);
	return true;
}

static void describe(void *state, json_t *status)
{
	const struct flight *flight = state;
	const struct trigger *trigger = &flight->trigger;
	json_t *conditions;

	if (!trigger->rule.share)
		return;
	conditions = json_array();
	for (size_t i = 0; i < MIN(trigger->gauges.count, MOST_LISTED); i++) {
		AUTO_FREE char *text = trigger_describe(trigger, &trigger->gauges.items[i]);

		json_array_append_new(conditions, control_text(text));
	}
	json_object_set_new(status, "trigger",
			    json_pack("{so si}", "watching", conditions, "saved",
				      (int)flight->spikes.count));
}

static void *create(struct feature_context *context)
{
	struct flight *flight;

	if (!context->plan->window)
		return NULL;
	flight = xcalloc(1, sizeof(*flight));
	flight->context = context;
	window_init(&flight->window, context);
	return flight;
}

static void destroy(void *state)
{
	struct flight *flight = state;

	window_deinit(&flight->window);
	trigger_deinit(&flight->trigger);
	strings_deinit(&flight->spikes);
	free(flight->spike);
	free(flight);
}

static struct error *attach(void *state)
{
	struct flight *flight = state;

	return trigger_init(&flight->trigger, flight->context);
}

static void change(void *state, enum collection_change change)
{
	struct flight *flight = state;
	struct trigger *trigger = &flight->trigger;

	if (change != COLLECTION_BEGUN)
		return;
	trigger_look(trigger, flight->context->start_time);
	for (size_t i = 0; i < MIN(trigger->gauges.count, MOST_TOLD); i++) {
		AUTO_FREE char *condition = trigger_describe(trigger, &trigger->gauges.items[i]);

		feature_tell(flight->context, "Watching for %s.", condition);
	}
}

static void new_segment(void *state)
{
	window_open_segment(&((struct flight *)state)->window);
}

static void finish(void *state, struct loop *loop)
{
	(void)loop;
	save_wanted(state);
}

const struct feature flight_feature = {
	.create = create,
	.destroy = destroy,
	.attach = attach,
	.change = change,
	.tick = tick,
	.new_segment = new_segment,
	.finish = finish,
	.obey = obey,
	.describe = describe,
};
