// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>

#include "cli/collect.h"
#include "cli/command.h"
#include "cli/finalize.h"
#include "cli/list_events.h"
#include "cli/options/values.h"
#include "cli/remote.h"
#include "cli/self_check/self_check.h"
#include "cli/serve.h"
#include "cli/show.h"
#include "cli/status.h"
#include "cli/terminal/message.h"
#include "cli/terminal/terminal.h"
#include "cli/top/top.h"
#include "remote/agent.h"

#define EXIT_USAGE 2

static struct error *show(const struct options *options)
{
	const char *limit = option_value(options, OPTION_LIMIT);
	const struct strings *results = &options->values[OPTION_RESULT];
	struct show_options shown = {
		.result = results->count ? results->items[results->count - 1] : NULL,
		.baseline = results->count > 1 ? results->items[0] : NULL,
		.compare_by = option_value(options, OPTION_COMPARE_BY),
		.report = option_value(options, OPTION_REPORT),
		.format = option_value(options, OPTION_FORMAT),
		.export_format = option_value(options, OPTION_EXPORT),
		.output = option_value(options, OPTION_OUTPUT),
		.csv_delimiter = option_value(options, OPTION_CSV_DELIMITER),
		.groups = options->values[OPTION_GROUP_BY],
		.filters = options->values[OPTION_FILTER],
		.source_folders = options->values[OPTION_SOURCE_SEARCH_DIR],
		.time_filter = option_value(options, OPTION_TIME_FILTER),
		.interval = option_value(options, OPTION_INTERVAL),
		.waits = option_value(options, OPTION_WAITS),
	};
	struct error *error = value_whole("-limit", limit, 0, UINT32_MAX, &shown.limit);

	error = error ?:
			terminal_read_width(option_value(options, OPTION_REPORT_WIDTH),
					    &shown.width);
	if (error)
		return error;
	if (limit && !shown.limit)
		shown.limit = UINT64_MAX;
	return options->action == ACTION_REPORT ? show_report(&shown) : show_export(&shown);
}

static struct error *run(const struct options *options, int *status)
{
	switch (options->action) {
	case ACTION_COLLECT:
		return collect(options, status);
	case ACTION_COMMAND:
		return command_run(options);
	case ACTION_REPORT:
	case ACTION_EXPORT:
		return show(options);
	case ACTION_SERVE:
		return serve(options);
	case ACTION_TOP:
		return top_run(options);
	case ACTION_FINALIZE:
		return show_finalize(option_value(options, OPTION_RESULT),
				     &options->values[OPTION_SEARCH_DIR]);
	case ACTION_LIST_EVENTS:
		return list_events(option_value(options, OPTION_LIST_EVENTS));
	case ACTION_STATUS:
		text_set_terminal(terminal_of(NULL, 0));
		return status_run(options);
	case ACTION_SELF_CHECK:
		return self_check();
	case ACTION_VERSION:
		puts("runsa " RUNSA_VERSION);
		return NULL;
	default:
		options_print_help(stdout);
		return NULL;
	}
}

static struct error *read_options(struct options *options, char *const *words)
{
	struct error *error = options_init(options, words);

	if (option_value(options, OPTION_QUIET))
		message_be_quiet();
	return error;
}

static struct error *run_for_agent(char *const *words, int *status)
{
	CLEANUP(options_deinit) struct options options = {};

	message_divert(runner_send_message);
	return read_options(&options, words) ?: run(&options, status);
}

static struct error *dispatch(const struct options *options, int *status)
{
	if (options->action == ACTION_AGENT)
		return agent_run(option_value(options, OPTION_TARGET_AGENT), run_for_agent);
	return remote_is_wanted(options) ? remote_run(options, status) : run(options, status);
}

/* Otherwise a file of the result could take a closed stream's number, and get its messages. */
static void fill_standard_streams(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDWR);
	while (fd >= 0 && fd <= STDERR_FILENO);
	cleanup_close(&fd);
}

/* As after `| head`, which the user need not be told about. */
static bool is_reader_done(const struct options *options, const struct error *error)
{
	return error->code == EPIPE &&
	       (options->action == ACTION_REPORT || options->action == ACTION_EXPORT);
}

int main(int count, char **words)
{
	CLEANUP(options_deinit) struct options options = {};
	int status = EXIT_SUCCESS;
	struct error *error;

	fill_standard_streams();
	error = read_options(&options, words + MIN(count, 1)) ?: dispatch(&options, &status);
	error = error ?: terminal_flush();
	if (!error)
		return status;
	if (!is_reader_done(&options, error))
		message_error(error);
	status = error->usage ? EXIT_USAGE : EXIT_FAILURE;
	error_destroy(error);
	return status;
}
