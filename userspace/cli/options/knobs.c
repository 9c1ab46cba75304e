// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options/knobs.h"

#include "base/clock.h"
#include "base/text.h"
#include "cli/options/values.h"
#include "session/collection.h"

#define MIN_INTERVAL (MILLISECOND / 100)
#define MAX_INTERVAL SECOND

/* The knobs that choose among words. */
static const struct {
	const char *name;
	const char *value;
	enum mode mode;
	enum stacks stacks;
} settings[] = {
	{ "sampling-mode", "hw", MODE_COUNTERS },
	{ "sampling-mode", "sw", MODE_TIMER },
	{ "collection-type", "hw-events", MODE_COUNTERS },
	{ "collection-detail", "hotspots-sampling", MODE_BEST, STACKS_OFF },
	{ "collection-detail", "stack-sampling", MODE_BEST, STACKS_ON },
	{ "enable-stack-collection", "false", MODE_BEST, STACKS_OFF },
	{ "enable-stack-collection", "true", MODE_BEST, STACKS_ON },
};

void knobs_deinit(struct knobs *knobs)
{
	strings_deinit(&knobs->events);
}

static struct error *set_interval(struct knobs *knobs, uint64_t interval)
{
	if (interval < MIN_INTERVAL || interval > MAX_INTERVAL)
		return error_remedy(error_usage("the sampling interval is out of range"),
				    "give one from 0.01 to 1000 ms");
	if (knobs->interval && knobs->interval != interval)
		return error_remedy(error_usage("two different sampling intervals are given"),
				    "give either -F or -knob sampling-interval, once");
	knobs->interval = interval;
	return NULL;
}

static struct error *set_stacks(struct knobs *knobs, enum stacks stacks)
{
	if (stacks && knobs->stacks && knobs->stacks != stacks)
		return error_remedy(error_usage("call stacks are both asked for and turned off"),
				    "they are on by default; for none, give only -no-stacks");
	knobs->stacks = stacks ?: knobs->stacks;
	return NULL;
}

static struct error *read_table_memory(struct knobs *knobs, const char *value)
{
	struct error *error = value_size("-knob unwind-memory", value, &knobs->table_memory);

	if (error || (knobs->table_memory && knobs->table_memory <= SAMPDRV_MAX_TABLE_MEMORY))
		return error;
	return error_remedy(error_usage("-knob unwind-memory is out of range"),
			    "give from 1K to 1024M");
}

static struct error *read_setting(struct knobs *knobs, const char *name, const char *value)
{
	const char *example = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		if (strcasecmp(name, settings[i].name) != 0)
			continue;
		example = example ?: settings[i].value;
		if (strcasecmp(value, settings[i].value) != 0)
			continue;
		knobs->mode = settings[i].mode ?: knobs->mode;
		return set_stacks(knobs, settings[i].stacks);
	}
	if (example)
		return error_remedy(error_usage("the knob %s cannot be '%s'", name, value),
				    "write, for example, -knob %s=%s", name, example);
	return error_remedy(error_usage("this version of runsa has no knob '%s'", name),
			    "its knobs are event-config, sampling-interval, sampling-mode, "
			    "collection-type, collection-detail, enable-stack-collection "
			    "and unwind-memory");
}

static struct error *read_knob(struct knobs *knobs, const char *text)
{
	size_t length = strcspn(text, "=:");
	AUTO_FREE char *name = text_trimmed(text, length);
	AUTO_FREE char *value = text_trimmed(text + length + !!text[length], strlen(text));
	uint64_t interval = 0;

	if (!strcasecmp(name, "event-config")) {
		vector_push(&knobs->events, xstrdup(value));
		return NULL;
	}
	if (!strcasecmp(name, "sampling-interval"))
		return value_time("-knob sampling-interval", value, MILLISECOND, &interval) ?:
			       set_interval(knobs, interval);
	if (!strcasecmp(name, "unwind-memory"))
		return read_table_memory(knobs, value);
	return read_setting(knobs, name, value);
}

struct error *knobs_read(struct knobs *knobs, const struct options *options)
{
	const char *frequency = option_value(options, OPTION_FREQUENCY);
	struct error *error = NULL;
	uint64_t hertz = 1;

	vector_for_each(events, &options->values[OPTION_EVENTS])
		vector_push(&knobs->events, xstrdup(*events));
	if (frequency)
		error = value_whole("-F", frequency, SECOND / MAX_INTERVAL, SECOND / MIN_INTERVAL, &hertz) ?:
				set_interval(knobs, SECOND / hertz);
	if (option_value(options, OPTION_STACKS))
		knobs->stacks = STACKS_ON;
	if (option_value(options, OPTION_NO_STACKS))
		error = error ?: set_stacks(knobs, STACKS_OFF);
	vector_for_each(knob, &options->values[OPTION_KNOB])
		error = error ?: read_knob(knobs, *knob);
	knobs->interval = knobs->interval ?: MILLISECOND;
	return error;
}
