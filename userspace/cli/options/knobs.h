/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads VTune's -knob NAME=VALUE, together with the options that are short for a knob: -e, -F, -g
 * and -no-stacks. It refuses settings that contradict each other.
 */
#ifndef CLI_OPTIONS_KNOBS_H
#define CLI_OPTIONS_KNOBS_H

#include "cli/options/options.h"

enum mode {
	MODE_BEST,
	MODE_COUNTERS,
	MODE_TIMER,
};

enum stacks {
	STACKS_UNSAID,
	STACKS_ON,
	STACKS_OFF,
};

struct knobs {
	enum stacks stacks;
	uint64_t table_memory; /* in bytes, or 0 for the default */
	struct strings events; /* lists of them, as typed */
	uint64_t interval; /* between samples, in nanoseconds */
	enum mode mode;
};

/* Fills the zeroed @knobs, which are to be deinitialised after an error too. */
MUST_CHECK struct error *knobs_read(struct knobs *knobs, const struct options *options);
void knobs_deinit(struct knobs *knobs);

#endif
