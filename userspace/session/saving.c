// SPDX-License-Identifier: GPL-2.0-only
/* When the result is flushed to disk, and when it goes on in a new segment. */
#include "base/clock.h"
#include "session/parts.h"

#define SAVE_INTERVAL (500 * MILLISECOND) /* what a sudden death can lose, with one drain */
#define SEGMENT_TIME (10 * SECOND)

void collection_note_error(const struct feature_context *context, struct error *error)
{
	if (error)
		result_add_note(context->writer, error->cause);
	error_destroy(error);
}

void collection_save(struct collection *collection, bool is_urgent)
{
	struct feature_context *context = &collection->context;
	struct sampler *sampler = context->sampler;
	struct stats *stats = &context->stats;
	uint64_t sideband_lost = stats->counts.sideband_lost;

	stats_update(stats, sampler, collection->request.events);
	collection->save_time = clock_now();
	family_sweep(&context->family);
	/* Exits and forks may be among the records that were lost. */
	if (stats->counts.sideband_lost > sideband_lost) {
		tasks_notice_exits(context->tasks, sampler->time);
		collection_find_descendants(context);
	}
	if (sampler->warning)
		result_add_note(context->writer, steal(sampler->warning));
	features_call(context, save, is_urgent);
	if (context->is_paused)
		result_add_pause(context->writer, collection->pause_time, sampler->time);
	stats_write(stats, &context->oldest.before, context->writer);
	result_writer_flush(context->writer);
	if (context->observer->progress)
		context->observer->progress(context->observer,
					    collection->save_time - collection->start_time,
					    &stats->counts, context->is_paused);
}

/* In a flight recorder any segment may come to be the first, so each repeats the sampler's note. */
void collection_open_segment(struct collection *collection)
{
	struct feature_context *context = &collection->context;

	features_call(context, new_segment);
	if (collection->sampler_note && (collection->plan->window || context->writer->segment == 1))
		result_add_note(context->writer, collection->sampler_note);
}

void collection_next_segment(struct feature_context *context, bool is_urgent)
{
	struct collection *collection = container_of(context, struct collection, context);

	if (context->sampler) {
		collection->segment_time = context->sampler->time;
		if (collection->plan->window)
			collection_save(collection, is_urgent);
	}
	recorder_next_segment(context->recorder);
	collection_open_segment(collection);
}

void collection_save_when_due(struct collection *collection)
{
	struct feature_context *context = &collection->context;

	if (context->sampler->time - collection->segment_time >= SEGMENT_TIME ||
	    result_writer_segment_is_full(context->writer))
		collection_next_segment(context, false);
	if (clock_now() - collection->save_time >= SAVE_INTERVAL)
		collection_save(collection, false);
}
