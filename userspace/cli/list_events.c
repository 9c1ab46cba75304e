// SPDX-License-Identifier: GPL-2.0-only
#include "cli/list_events.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "events/event.h"

#define NAME_WIDTH 44
#define DESCRIPTION_WIDTH 100

struct listing {
	struct event_visitor visitor;
	const char *pattern;
	size_t count;
};

/* Its first sentence, cut between words if that is still too long. */
static void print_description(const char *text)
{
	const char *stop = strstr(text, ". ");
	size_t length = MIN(stop ? (size_t)(stop - text) : SIZE_MAX, strcspn(text, "\n"));
	bool cut = length > DESCRIPTION_WIDTH;

	if (cut)
		for (length = DESCRIPTION_WIDTH; length && text[length] != ' ';)
			length--;
	while (length && strchr(". ", text[length - 1]))
		length--;
	printf("%.*s%s\n", (int)length, text, cut ? "..." : "");
}

static void print_event(struct event_visitor *visitor, const char *name, const char *description)
{
	struct listing *listing = container_of(visitor, struct listing, visitor);

	if (fnmatch(listing->pattern, name, FNM_CASEFOLD) &&
	    fnmatch(listing->pattern, description, FNM_CASEFOLD))
		return;
	printf("%-*s  ", NAME_WIDTH, name);
	print_description(description);
	listing->count++;
}

struct error *list_events(const char *pattern)
{
	const struct processor *processor = processor_get();
	AUTO_FREE char *anywhere = xasprintf("*%s*", pattern);
	struct listing listing = { { print_event }, anywhere, 0 };

	events_visit(processor, &listing.visitor);
	if (fflush(stdout) || ferror(stdout))
		return error_errno(errno, "cannot write the list of events");
	if (!processor->has_counters)
		fputs("This machine has no performance counters, so it has no hardware events.\n",
		      stderr);
	if (!listing.count)
		return error_remedy(error_new("no event matches '%s'", pattern),
				    "runsa -list-events without a pattern shows them all");
	return NULL;
}
