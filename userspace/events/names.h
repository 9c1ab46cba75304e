/* SPDX-License-Identifier: GPL-2.0-only */
/* Lists the event names that a processor has, and explains why a name is not among them. */
#ifndef EVENTS_NAMES_H
#define EVENTS_NAMES_H

#include "events/catalog.h"

/* Why @name is no event, given the catalog's @answer, with the nearest name that is one. */
ERROR_MAKER struct error *names_explain(const struct processor *processor, const char *name,
					enum catalog_answer answer);

/* Whether @name is a raw code, such as r1a2b. */
bool names_raw_code(const char *name, uint64_t *code);

#endif
