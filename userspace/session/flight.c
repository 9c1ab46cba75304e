// SPDX-License-Identifier: GPL-2.0-only
/* A collection's segments, and what a flight recorder does with them. */
#include "base/clock.h"
#include "session/parts.h"

#define SEGMENT_TIME (10 * SECOND)
#define SAVE_PATIENCE (10 * SECOND)

struct error *collection_prepare_flight(struct collection *collection)
{
	const struct sampler_request *request = &collection->request;
	struct trigger *trigger = &collection->flight.trigger;

	*trigger = (struct trigger){
		.rule = collection->plan->trigger,
		.quotas = &collection->quotas,
		.cpus = &request->cpus,
		.tasks = request->pid_count && !request->by_cgroup ? &collection->recorder.tasks :
								     NULL,
	};
	return trigger_begin(trigger, collection->choice.sampler->time);
}

void collection_tell_trigger(struct collection *collection)
{
	enum {
		MOST_TOLD = 4
	};
	const struct trigger *trigger = &collection->flight.trigger;

	for (size_t i = 0; i < MIN(trigger->gauges.count, MOST_TOLD); i++) {
		AUTO_FREE char *condition = trigger_describe(trigger, &trigger->gauges.items[i]);
		AUTO_FREE char *news = xasprintf("Watching for %s.", condition);

		collection_tell(collection, news);
	}
}

void collection_deinit_flight(struct collection *collection)
{
	struct flight *flight = &collection->flight;

	window_deinit(&flight->window);
	trigger_deinit(&flight->trigger);
	strings_deinit(&flight->spikes);
	free(flight->spike);
	quotas_deinit(&collection->quotas);
}

/* What goes for the whole collection has to be in each segment that may come to be the first. */
void collection_open_segment(struct collection *collection)
{
	struct result_writer *writer = &collection->recorder.writer;
	bool slides = collection->flight.window.length;

	if (slides)
		window_open_segment(&collection->flight.window, &collection->stats);
	if (collection->sampler_note && (slides || writer->segment == 1))
		result_add_note(writer, collection->sampler_note);
}

static void next_segment(struct collection *collection)
{
	if (collection->flight.window.length && collection->choice.sampler)
		collection_save(collection);
	recorder_next_segment(&collection->recorder, collection->choice.sampler ?
							     collection->choice.sampler->time :
							     collection->stats.books.time);
	collection_open_segment(collection);
}

static const char *note_for_saved(const struct collection *collection)
{
	if (recorder_awaits_helpers(&collection->recorder))
		return "some files were still being read when this was saved, so names or samples "
		       "may be missing";
	return containers_note(collection->containers);
}

/* Sets *@suffix, to be freed. */
static struct error *save_window(struct collection *collection, const char *kind, uint32_t *number,
				 const char *reason, char **suffix)
{
	CLEANUP(result_snapshot_deinit) struct result_snapshot snapshot;
	AUTO_FREE char *path = NULL;
	AUTO_FREE char *news = NULL;
	struct error *error;

	result_snapshot_init(&snapshot, &collection->directory, kind, number);
	window_save(&collection->flight.window, &snapshot, note_for_saved(collection), reason);
	error = result_snapshot_publish(&snapshot);
	if (error)
		return error;
	*suffix = xstrdup(snapshot.suffix);
	path = result_snapshot_path(collection->directory.path, *suffix);
	news = xasprintf("Saved %s: %s.", path, reason);
	collection_tell(collection, news);
	return NULL;
}

static void save_dump(struct collection *collection)
{
	AUTO_FREE char *suffix = NULL;
	struct error *error = save_window(collection, "dump", &collection->flight.dump_number,
					  "-command dump", &suffix);

	if (error)
		control_refuse(&collection->control, "dump", error);
	else
		control_answer(&collection->control, "dump", json_pack("{ss}", "suffix", suffix));
	error_destroy(error);
}

static void save_spike(struct collection *collection, const char *reason)
{
	struct strings *saved = &collection->flight.spikes;
	char *suffix = NULL;
	struct error *error = save_window(collection, "spike", &collection->flight.spike_number,
					  reason, &suffix);

	if (error) {
		if (collection->observer->trouble)
			collection->observer->trouble(collection->observer, error);
		error_destroy(error);
		return;
	}
	vector_push(saved, suffix);
	if (saved->count <= collection->plan->max_saved)
		return;
	result_snapshot_remove(&collection->directory, saved->items[0]);
	free(saved->items[0]);
	memmove(saved->items, saved->items + 1, --saved->count * sizeof(*saved->items));
}

void collection_save_wanted(struct collection *collection)
{
	struct flight *flight = &collection->flight;

	if (!flight->wanted_since)
		return;
	if (collection->choice.sampler)
		collection_record_accounts(collection, true);
	next_segment(collection);
	if (recorder_has_failed(&collection->recorder))
		return;
	if (flight->wants_dump)
		save_dump(collection);
	if (flight->spike)
		save_spike(collection, flight->spike);
	free(steal(flight->spike));
	flight->wants_dump = false;
	flight->wanted_since = 0;
}

void collection_want_dump(struct collection *collection)
{
	struct flight *flight = &collection->flight;

	flight->wants_dump = true;
	flight->wanted_since = flight->wanted_since ?: collection->choice.sampler->time;
}

static void look_for_spike(struct collection *collection)
{
	struct flight *flight = &collection->flight;
	const struct gauge *gauge = trigger_look(&flight->trigger,
						 collection->choice.sampler->time);
	AUTO_FREE char *condition = gauge ? trigger_describe(&flight->trigger, gauge) : NULL;

	if (!gauge)
		return;
	free(flight->spike);
	flight->spike = xasprintf("a spike, with %s", condition);
	flight->wanted_since = flight->wanted_since ?: collection->choice.sampler->time;
	result_add_mark(&collection->recorder.writer,
			MAX(gauge->spike.since, window_start(&flight->window)->books.time),
			flight->spike);
}

/* While a save waits for the files of its last samples, the window keeps its start. */
void collection_tend_segments(struct collection *collection)
{
	struct recorder *recorder = &collection->recorder;
	struct flight *flight = &collection->flight;
	uint64_t time = collection->choice.sampler->time;

	if (collection->paused)
		trigger_reset(&flight->trigger);
	else
		look_for_spike(collection);
	if (!recorder_awaits_helpers(recorder) || time - flight->wanted_since >= SAVE_PATIENCE)
		collection_save_wanted(collection);
	if (time - recorder->segment_time >= SEGMENT_TIME ||
	    result_writer_segment_is_full(&recorder->writer) ||
	    window_wants_segment(&flight->window, time))
		next_segment(collection);
	window_slide(&flight->window, flight->wanted_since ?: time);
}
