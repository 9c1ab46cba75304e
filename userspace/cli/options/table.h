/* SPDX-License-Identifier: GPL-2.0-only */
/* Every option: its spellings, what it takes, where it applies and what -help says of it. */
#ifndef CLI_OPTIONS_TABLE_H
#define CLI_OPTIONS_TABLE_H

#include "cli/options/options.h"

#define OPTION_MAX_NAMES 3

#define OPTION_REPEATS (1U << 0)
#define OPTION_VALUE_OPTIONAL (1U << 1)
#define OPTION_SELECTS (1U << 2) /* its one action */

struct option_entry {
	const char *names[OPTION_MAX_NAMES];
	const char *value; /* what -help calls it, or NULL for none */
	unsigned int actions; /* a bit for each that it applies to */
	unsigned int flags;
	const char *help;
	const char *heading; /* of the part of -help that starts here */
};

extern const struct option_entry option_table[OPTION_COUNT];

/* Options of VTune's and perf's that runsa lacks. They are refused by name. Ends with NULL. */
extern const char *const absent_options[];

#endif
