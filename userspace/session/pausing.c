// SPDX-License-Identifier: GPL-2.0-only
/* Pausing and resuming. A pause stops the samples, while the sideband and the ticks go on. */
#include "session/parts.h"

struct error *collection_start_sampler(struct feature_context *context)
{
	struct error *error;

	features_call(context, change, SAMPLER_STARTING);
	error = context->sampler->operations->start(context->sampler);
	if (!error)
		features_call(context, change, SAMPLER_STARTED);
	return error;
}

void collection_pause_sampler(struct feature_context *context)
{
	features_call(context, change, SAMPLER_PAUSING);
	context->sampler->operations->pause(context->sampler);
	features_call(context, change, SAMPLER_PAUSED);
}

void collection_pause(struct collection *collection)
{
	struct feature_context *context = &collection->context;

	if (context->is_paused)
		return;
	collection_pause_sampler(context);
	context->is_paused = true;
	collection->pause_time = context->sampler->time;
	features_call(context, change, COLLECTION_PAUSED);
}

struct error *collection_resume(struct collection *collection)
{
	struct feature_context *context = &collection->context;
	struct error *error = context->is_paused ? collection_start_sampler(context) : NULL;

	collection->resume_after = 0;
	context->awaits_resume = context->wants_resume = false;
	if (error || !context->is_paused)
		return error;
	context->is_paused = false;
	features_call(context, change, COLLECTION_RESUMED);
	result_add_pause(context->writer, collection->pause_time, context->sampler->time);
	feature_tell(context, "Collection resumed.");
	return NULL;
}
