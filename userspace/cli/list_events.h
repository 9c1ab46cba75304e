/* SPDX-License-Identifier: GPL-2.0-only */
/* -list-events: prints the events that can be sampled on this machine. */
#ifndef CLI_LIST_EVENTS_H
#define CLI_LIST_EVENTS_H

#include "base/error.h"

/*
 * Prints the events that this processor can count, one to a line. @pattern, which may be empty,
 * keeps those whose name or description holds it, in any letter case; it may have a shell's
 * wildcards.
 */
MUST_CHECK struct error *list_events(const char *pattern);

#endif
