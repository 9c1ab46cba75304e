// SPDX-License-Identifier: GPL-2.0-only
#include "record/feature.h"

#include "base/text.h"

void features_add(struct feature_context *context, const struct feature *feature)
{
	void *state = feature->create(context);

	if (state)
		vector_push(&context->features, (struct joined_feature){ feature, state });
}

void features_destroy(struct feature_context *context)
{
	while (context->features.count) {
		struct joined_feature last = context->features.items[--context->features.count];

		if (last.feature->destroy)
			last.feature->destroy(last.state);
	}
	vector_deinit(&context->features);
}

void *features_find(const struct feature_context *context, const struct feature *feature)
{
	vector_for_each(joined, &context->features)
		if (joined->feature == feature)
			return joined->state;
	return NULL;
}

void feature_tell(const struct feature_context *context, const char *format, ...)
{
	AUTO_FREE char *sentence = TEXT_FORMATTED(format);

	if (context->observer->message)
		context->observer->message(context->observer, sentence);
}
