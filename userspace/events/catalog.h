/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The events of particular processor models, from the tables of libpfm4. The first call initializes
 * the library.
 */
#ifndef EVENTS_CATALOG_H
#define EVENTS_CATALOG_H

#include "events/event.h"

enum catalog_answer {
	CATALOG_FOUND,
	CATALOG_NO_TABLE, /* libpfm4 does not know such cores */
	CATALOG_UNKNOWN, /* the event, or one of its unit masks or attributes */
	CATALOG_NEEDS_MASK,
	CATALOG_BAD_ATTRIBUTE, /* a value, or a combination */
};

struct catalog_code {
	uint64_t code;
	uint64_t extra; /* for an extra MSR; perf calls it config1 */
};

/* @name is as libpfm4 takes it: [table::]EVENT, then unit masks and attributes. */
enum catalog_answer catalog_find(const struct core_type *type, const char *name,
				 struct catalog_code *found);

/* On how many of the types of core of @processor the event @name is found. */
unsigned int catalog_count(const struct processor *processor, const char *name);

/* Visits each event of @type; one that has unit masks, once for each, as EVENT.MASK. */
void catalog_visit(const struct core_type *type, struct event_visitor *visitor);

#endif
