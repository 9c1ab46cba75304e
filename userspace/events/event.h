/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns the events that users name, such as "cycles:u,r01d1", into what a sampler needs: a period,
 * modes, and an encoding for each type of core that the processor has.
 */
#ifndef EVENTS_EVENT_H
#define EVENTS_EVENT_H

#include "base/error.h"
#include "events/processor.h"
#include "uapi/sampdrv.h"

#define EVENT_CLOCK "cpu-clock"

struct event {
	char *name; /* as typed, without :sa=; unique in its list */
	const char *role; /* see struct result_event */
	bool clock; /* EVENT_CLOCK: it has no encodings, and its period is in nanoseconds */
	bool follows_time; /* a hardware event that occurs about once in a cycle */
	struct sampdrv_event config; /* a hardware event has no encodings where there is no PMU */
	bool requires_kernel; /* :k was given, so user mode alone will not do */
};

/* A zeroed list is empty. */
struct events {
	size_t count;
	struct event items[SAMPDRV_MAX_EVENTS];
};

/*
 * Appends the events in @text, which commas separate. Those without :sa= get the period that
 * suits a sampling interval of @interval nanoseconds.
 */
MUST_CHECK struct error *events_parse(struct events *events, const char *text, uint64_t interval);

/* The same for any @processor. Encoding N of an event is for its core type N. */
MUST_CHECK struct error *events_parse_for(const struct processor *processor, struct events *events,
					  const char *text, uint64_t interval);

void events_deinit(struct events *events);

struct event_visitor {
	void (*visit)(struct event_visitor *visitor, const char *name, const char *description);
};

/* Visits every name that @processor can count: the generic ones first, and then its own. */
void events_visit(const struct processor *processor, struct event_visitor *visitor);

#endif
