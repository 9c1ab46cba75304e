// SPDX-License-Identifier: GPL-2.0-only
#include "events/names.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "events/generic.h"
#include "events/spelling.h"

#define LIST_ADVICE "runsa -list-events shows what this processor can count"

static bool is_countable(const struct processor *processor, const char *name)
{
	CLEANUP(events_deinit) struct events events = {};
	struct error *error = events_parse_for(processor, &events, name, MILLISECOND);

	error_destroy(error);
	return !error;
}

/* Parsing an unknown name looks for advice among all others, so ask the catalog first. */
static bool is_in_every_table(const struct processor *processor, const char *name)
{
	return catalog_count(processor, name) == processor->core_type_count;
}

struct filter {
	struct event_visitor visitor;
	const struct processor *processor;
	struct event_visitor *next;
};

static void pass_if_countable(struct event_visitor *visitor, const char *name,
			      const char *description)
{
	struct filter *filter = container_of(visitor, struct filter, visitor);

	if (!generic_find(name) && is_in_every_table(filter->processor, name) &&
	    is_countable(filter->processor, name))
		filter->next->visit(filter->next, name, description);
}

static void visit_generic(const struct generic_event *event, struct event_visitor *visitor)
{
	AUTO_FREE char *same = xasprintf("The same as %s", event->names[0]);

	for (const char *const *name = event->names; *name; name++)
		visitor->visit(visitor, *name, name == event->names ? event->description : same);
}

void events_visit(const struct processor *processor, struct event_visitor *visitor)
{
	struct filter filter = { { pass_if_countable }, processor, visitor };

	visitor->visit(visitor, EVENT_CLOCK,
		       "Nanoseconds of CPU time, by a timer; needs no counters");
	if (!processor->has_counters)
		return;
	for (const struct generic_event *event = generic_events; event->names[0]; event++)
		if (is_countable(processor, event->names[0]))
			visit_generic(event, visitor);
	catalog_visit(&processor->core_types[0], &filter.visitor);
}

struct search {
	struct event_visitor visitor;
	const char *wanted;
	char *nearest;
	size_t distance; /* a better name is nearer than this */
};

static void consider(struct event_visitor *visitor, const char *name, const char *description)
{
	struct search *search = container_of(visitor, struct search, visitor);
	size_t length = strlen(search->wanted), distance = text_distance(search->wanted, name);

	(void)description;
	/* An event that lacks only its unit mask. */
	if (!strncasecmp(name, search->wanted, length) && name[length] == '.')
		distance = 1;
	if (!distance || distance >= search->distance)
		return;
	free(search->nearest);
	search->nearest = xstrdup(name);
	search->distance = distance;
}

/* To be freed; or NULL if none is near. */
static char *nearest_name(const struct processor *processor, const char *name)
{
	struct search search = { { consider }, name, NULL, MIN(strlen(name) / 4, 4) + 2 };

	consider(&search.visitor, EVENT_CLOCK, "");
	for (const struct generic_event *event = generic_events; event->names[0]; event++)
		visit_generic(event, &search.visitor);
	catalog_visit(&processor->core_types[0], &search.visitor);
	return search.nearest;
}

static bool is_known(const struct processor *processor, const char *name)
{
	uint64_t code;

	return !strcasecmp(name, EVENT_CLOCK) || generic_find(name) ||
	       names_raw_code(name, &code) || is_in_every_table(processor, name);
}

/* The colon after the longest start of @name that is an event, or NULL. */
static const char *stray_modifier(const struct processor *processor, const char *name)
{
	for (size_t length = strlen(name); length; length--) {
		AUTO_FREE char *start = name[length] == ':' ? xstrndup(name, length) : NULL;

		if (start && is_known(processor, start))
			return name + length;
	}
	return NULL;
}

static struct error *explain_unknown(const struct processor *processor, const char *name,
				     enum catalog_answer answer)
{
	AUTO_FREE char *nearest = nearest_name(processor, name);
	struct error *error = answer == CATALOG_NEEDS_MASK ?
				      error_usage("event '%s' needs a unit mask", name) :
				      error_usage("unknown event '%s'", name);

	if (nearest)
		return error_remedy(error, "did you mean %s? " LIST_ADVICE, nearest);
	if (answer == CATALOG_NO_TABLE)
		return error_remedy(error,
				    "libpfm4 has no table for this processor: use a name from "
				    "runsa -list-events, or a raw code such as r01d1");
	return error_remedy(error, LIST_ADVICE);
}

struct error *names_explain(const struct processor *processor, const char *name,
			    enum catalog_answer answer)
{
	const char *stray = stray_modifier(processor, name);

	if (answer == CATALOG_BAD_ATTRIBUTE)
		return error_remedy(error_usage("event '%s' has attributes that do not fit it",
						name),
				    "check their values, or give fewer; " LIST_ADVICE);
	if (stray)
		return error_remedy(error_usage("unknown modifier '%s' in event '%s'", stray, name),
				    "the modifiers are " SPELLING_MODIFIERS);
	return explain_unknown(processor, name, answer);
}

bool names_raw_code(const char *name, uint64_t *code)
{
	const char *digits = name + 1;
	size_t count;

	if (*name != 'r' && *name != 'R')
		return false;
	if (!strncasecmp(digits, "0x", 2))
		digits += 2;
	count = strspn(digits, "0123456789abcdefABCDEF");
	*code = strtoull(digits, NULL, 16);
	return count && count <= 16 && !digits[count];
}
