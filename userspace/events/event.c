// SPDX-License-Identifier: GPL-2.0-only
#include "events/event.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "events/counters.h"
#include "events/encoding.h"
#include "events/generic.h"
#include "events/names.h"
#include "events/spelling.h"

/* For events that do not follow time, at an interval of one millisecond. */
#define USUAL_PERIOD 100003

/* The tables' code for cycles on Intel's fixed counter, which is the same event as on any other. */
#define INTEL_FIXED_CYCLES 0x0200
#define INTEL_CYCLES 0x003c

static struct error *refuse(const char *name, const struct processor *processor,
			    const struct core_type *type)
{
	const char *cores = type->id == CORE_TYPE_EFFICIENT ? "'s efficient cores" :
							      "'s performance cores";

	return error_remedy(error_new("this processor%s cannot count '%s'",
				      processor->core_type_count > 1 ? cores : "", name),
			    "choose another event: runsa -list-events shows what it can count");
}

static struct error *find_code(const struct processor *processor, const struct core_type *type,
			       const char *name, struct catalog_code *found)
{
	const struct generic_event *generic = generic_find(name);
	enum catalog_answer answer;

	if (generic) {
		found->code = generic_code(generic, processor, type);
		return found->code || !processor->has_counters ? NULL :
								 refuse(name, processor, type);
	}
	if (names_raw_code(name, &found->code))
		return NULL;
	answer = catalog_find(type, name, found);
	if (answer == CATALOG_FOUND)
		return NULL;
	/* Samples from only some of the cores would pass for a total of all. */
	if (catalog_count(processor, name))
		return refuse(name, processor, type);
	return names_explain(processor, name, answer);
}

static bool changes_encoding(const struct spelling *spelling)
{
	return spelling->counter_mask || spelling->flags_set;
}

static void modify(struct sampdrv_encoding *encoding, const struct spelling *spelling)
{
	if (spelling->has_counter_mask)
		encoding->counter_mask = spelling->counter_mask;
	encoding->flags = (encoding->flags | spelling->flags_set) & ~spelling->flags_cleared;
}

static struct error *encode(const struct processor *processor, const struct core_type *type,
			    const struct spelling *spelling, struct sampdrv_encoding *encoding)
{
	struct catalog_code found = {};
	struct error *error = find_code(processor, type, spelling->name, &found);

	if (error || !processor->has_counters)
		return error;
	if (processor->vendor == VENDOR_INTEL && (found.code & 0xffff) == INTEL_FIXED_CYCLES)
		found.code ^= INTEL_FIXED_CYCLES ^ INTEL_CYCLES;
	if (!encoding_set_code(encoding, processor->vendor, found.code))
		return error_remedy(
			error_usage("event '%s' sets bits that cannot be sampled", spelling->name),
			"an event may have a select, a unit mask, a counter mask, inv and edge");
	modify(encoding, spelling);
	encoding->core_type = type->id;
	encoding->perf_type = type->perf_type;
	encoding->extra = found.extra;
	if (!counters_assign(processor, type, encoding))
		return refuse(spelling->label, processor, type);
	return NULL;
}

static bool counts(const struct processor *processor, const struct sampdrv_event *config,
		   const struct generic_event *generic)
{
	for (size_t i = 0; i < config->encoding_count; i++) {
		uint64_t code = generic_code(generic, processor, &processor->core_types[i]);

		if (!code || code != encoding_code(&config->encodings[i]))
			return false;
	}
	return true;
}

/* The generic event that @config amounts to, however it was named; or NULL. */
static const struct generic_event *meaning_of(const struct processor *processor,
					      const struct spelling *spelling,
					      const struct sampdrv_event *config)
{
	if (!config->encoding_count)
		return changes_encoding(spelling) ? NULL : generic_find(spelling->name);
	for (const struct generic_event *generic = generic_events; generic->names[0]; generic++)
		if (counts(processor, config, generic))
			return generic;
	return NULL;
}

static uint64_t period_for(uint64_t interval, uint64_t events, uint64_t time)
{
	unsigned __int128 period = (unsigned __int128)interval * events / time;

	return MIN(MAX(period, SAMPDRV_MIN_PERIOD), SAMPDRV_MAX_PERIOD);
}

static struct error *make_hardware(const struct processor *processor, struct event *event,
				   const struct spelling *spelling, uint64_t interval)
{
	const struct generic_event *meaning;

	for (unsigned int i = 0; i < processor->core_type_count; i++) {
		struct error *error = encode(processor, &processor->core_types[i], spelling,
					     &event->config.encodings[i]);

		if (error)
			return error;
	}
	event->config.encoding_count = processor->has_counters ? processor->core_type_count : 0;
	event->config.precise = spelling->precise;
	meaning = meaning_of(processor, spelling, &event->config);
	event->role = meaning ? meaning->names[0] : "";
	event->follows_time = meaning && meaning->follows_time;
	if (event->follows_time)
		event->config.period = period_for(interval, processor->nominal_frequency, SECOND);
	else
		event->config.period = period_for(interval, USUAL_PERIOD, MILLISECOND);
	return NULL;
}

static struct error *make_clock(struct event *event, const struct spelling *spelling,
				uint64_t interval)
{
	if (spelling->precise || changes_encoding(spelling))
		return error_remedy(error_usage("event '%s' has a modifier for hardware events",
						spelling->label),
				    EVENT_CLOCK " takes only :sa=N, :u and :k");
	event->clock = true;
	event->role = EVENT_CLOCK;
	event->config.period = period_for(interval, 1, 1);
	return NULL;
}

static struct error *check_fits(const struct events *events, const char *label, bool clock)
{
	if (events->count == SAMPDRV_MAX_EVENTS)
		return error_remedy(error_usage("too many events"), "give at most %d in one run",
				    SAMPDRV_MAX_EVENTS);
	for (size_t i = 0; i < events->count; i++)
		if (!strcasecmp(events->items[i].name, label))
			return error_remedy(error_usage("event '%s' is given twice", label),
					    "give each event once");
	if (events->count && (clock || events->items[0].clock))
		return error_remedy(error_usage(EVENT_CLOCK " cannot be mixed with other events"),
				    "sample it alone, or use cycles beside hardware events");
	return NULL;
}

static struct error *add(const struct processor *processor, struct events *events, const char *text,
			 uint64_t interval)
{
	CLEANUP(spelling_deinit) struct spelling spelling = {};
	struct error *error = spelling_parse(&spelling, text);
	struct event event = {};

	if (error)
		return error;
	if (!strcasecmp(spelling.name, EVENT_CLOCK))
		error = make_clock(&event, &spelling, interval);
	else
		error = make_hardware(processor, &event, &spelling, interval);
	error = error ?: check_fits(events, spelling.label, event.clock);
	if (error)
		return error;
	event.name = steal(spelling.label);
	event.config.period = spelling.period ?: event.config.period;
	event.config.flags = spelling_modes(&spelling);
	event.requires_kernel = event.config.flags == SAMPDRV_EVENT_KERNEL ||
				(event.config.flags & spelling.modes_asked & SAMPDRV_EVENT_KERNEL);
	events->items[events->count++] = event;
	return NULL;
}

struct error *events_parse_for(const struct processor *processor, struct events *events,
			       const char *text, uint64_t interval)
{
	CLEANUP(strings_deinit) struct strings pieces = {};
	struct error *error = NULL;

	text_split(text, ",", &pieces);
	if (!pieces.count)
		return error_remedy(error_usage("the list of events is empty"),
				    "name at least one, such as cycles or " EVENT_CLOCK);
	for (size_t i = 0; i < pieces.count && !error; i++)
		error = add(processor, events, pieces.items[i], interval);
	return error;
}

struct error *events_parse(struct events *events, const char *text, uint64_t interval)
{
	return events_parse_for(processor_get(), events, text, interval);
}

void events_deinit(struct events *events)
{
	while (events->count)
		free(events->items[--events->count].name);
}
