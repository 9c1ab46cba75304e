/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The command line's grammar, which is VTune's: one or two dashes, `-option value` or
 * `-option=value`, and unambiguous abbreviations. One table drives parsing and -help.
 */
#ifndef CLI_OPTIONS_OPTIONS_H
#define CLI_OPTIONS_OPTIONS_H

#include "base/error.h"
#include "base/vector.h"

enum action {
	ACTION_COLLECT,
	ACTION_COMMAND,
	ACTION_REPORT,
	ACTION_EXPORT,
	ACTION_SERVE,
	ACTION_TOP,
	ACTION_FINALIZE,
	ACTION_LIST_EVENTS,
	ACTION_STATUS,
	ACTION_SELF_CHECK,
	ACTION_FETCH,
	ACTION_AGENT,
	ACTION_HELP,
	ACTION_VERSION,
};

enum option {
	OPTION_COLLECT,
	OPTION_COLLECT_WITH,
	OPTION_EVENTS,
	OPTION_KNOB,
	OPTION_FREQUENCY,
	OPTION_PID,
	OPTION_PROCESS,
	OPTION_NO_FOLLOW_CHILD,
	OPTION_CONTAINER,
	OPTION_POD,
	OPTION_CGROUP,
	OPTION_ANALYZE_SYSTEM,
	OPTION_DURATION,
	OPTION_RESULT,
	OPTION_SAMPLER,
	OPTION_STACKS,
	OPTION_NO_STACKS,
	OPTION_JIT_ATTACH,
	OPTION_BUFFER_SIZE,
	OPTION_FINALIZATION_MODE,
	OPTION_APP_WORKING_DIR,
	OPTION_KEEP_ARGUMENTS,
	OPTION_RETURN_APP_EXITCODE,
	OPTION_NO_SUMMARY,
	OPTION_QUIET,
	OPTION_TOP,
	OPTION_COMMAND,
	OPTION_START_PAUSED,
	OPTION_RESUME_AFTER,
	OPTION_DATA_LIMIT,
	OPTION_CPU_MASK,
	OPTION_RING_BUFFER,
	OPTION_TRIGGER,
	OPTION_MAX_SAVED,
	OPTION_TARGET_SYSTEM,
	OPTION_TARGET_INSTALL_DIR,
	OPTION_TARGET_TIMEOUT,
	OPTION_FETCH,
	OPTION_TARGET_AGENT,
	OPTION_REPORT,
	OPTION_EXPORT,
	OPTION_FORMAT,
	OPTION_GROUP_BY,
	OPTION_FILTER,
	OPTION_TIME_FILTER,
	OPTION_COMPARE_BY,
	OPTION_INTERVAL,
	OPTION_WAITS,
	OPTION_LIMIT,
	OPTION_REPORT_WIDTH,
	OPTION_CSV_DELIMITER,
	OPTION_SOURCE_SEARCH_DIR,
	OPTION_OUTPUT,
	OPTION_FINALIZE,
	OPTION_SEARCH_DIR,
	OPTION_SERVE,
	OPTION_PORT,
	OPTION_TOKEN_FILE,
	OPTION_LIST_EVENTS,
	OPTION_STATUS,
	OPTION_FOLLOW,
	OPTION_STOP,
	OPTION_SELF_CHECK,
	OPTION_HELP,
	OPTION_VERSION,
	OPTION_COUNT,
};

struct options {
	enum action action;
	struct strings values[OPTION_COUNT]; /* one for each use; "" if the option has none */
	char *const *command; /* or NULL */
};

/* Checks that the options exist and suit the action. What their values mean is left to that. */
MUST_CHECK struct error *options_init(struct options *options, char *const *words);
void options_deinit(struct options *options);

/* The value of an option that can be given once, or NULL if it was not. */
static inline const char *option_value(const struct options *options, enum option option)
{
	return options->values[option].count ? options->values[option].items[0] : NULL;
}

/* The one word that gives @option this @value on a command line, to be freed. */
NEVER_NULL char *option_word(enum option option, const char *value);

void options_print_help(FILE *out);

#endif
