// SPDX-License-Identifier: GPL-2.0-only
#include "cli/remote.h"

#include "base/clock.h"
#include "base/text.h"
#include "cli/collect.h"
#include "cli/command.h"
#include "cli/options/plan.h"
#include "cli/options/plan_control.h"
#include "cli/options/table.h"
#include "cli/options/values.h"
#include "cli/show.h"
#include "cli/terminal/message.h"
#include "control/call.h"
#include "remote/job.h"
#include "remote/proxy.h"
#include "remote/quote.h"

#define DEFAULT_TIMEOUT (30 * SECOND)
#define MIN_TIMEOUT (2 * SECOND)

static bool is_about_remote_host(enum option option)
{
	return option >= OPTION_TARGET_SYSTEM && option <= OPTION_FETCH;
}

bool remote_is_wanted(const struct options *options)
{
	for (size_t option = 0; option < OPTION_COUNT; option++) {
		if (is_about_remote_host(option) && options->values[option].count)
			return options->action != ACTION_HELP;
	}
	return false;
}

static void add_option(struct strings *words, struct strings *rest, enum option option,
		       const struct strings *values)
{
	vector_for_each(value, values) {
		if (value == values->items || option_table[option].flags & OPTION_REPEATS)
			vector_push(words, option_word(option, *value));
		else
			vector_push(rest, xstrdup(*value)); /* as the text of -command mark */
	}
}

/*
 * Every option goes to the remote host but those about reaching it, and the agent names the result.
 */
static void make_words(const struct options *options, enum job_kind kind, struct strings *words)
{
	CLEANUP(strings_deinit) struct strings rest = {};

	for (size_t option = 0; option < OPTION_COUNT; option++) {
		if (!is_about_remote_host(option) && (option != OPTION_RESULT || kind == JOB_PLAIN))
			add_option(words, &rest, option, &options->values[option]);
	}
	if (kind == JOB_COLLECT)
		vector_push(words, xstrdup("-no-summary"));
	for (char *const *word = options->command; word && *word; word++)
		vector_push(&rest, xstrdup(*word));
	if (rest.count)
		vector_push(words, xstrdup("--"));
	vector_for_each(word, &rest)
		vector_push(words, steal(*word));
}

static void append_option(struct buffer *command, enum option option, const char *value)
{
	AUTO_FREE char *quoted = quote_for_shell(value ?: "");

	if (value)
		text_append(command, " -%s%s%s", option_table[option].names[0],
			    *quoted == '-' ? "=" : " ", quoted);
}

static struct error *offer_fetch(struct error *error, const struct options *options,
				 const struct remote_job *job)
{
	CLEANUP(buffer_deinit) struct buffer command = {};

	append_option(&command, OPTION_TARGET_SYSTEM, option_value(options, OPTION_TARGET_SYSTEM));
	append_option(&command, OPTION_TARGET_INSTALL_DIR, job->install_directory);
	append_option(&command, OPTION_FETCH, job->id);
	append_option(&command, OPTION_RESULT, job->label);
	return error_remedy(error,
			    "%s; the collection stops, and its data stays there until you run: "
			    "runsa%s",
			    error->remedy ?: "check the remote host", buffer_text(&command));
}

static struct error *bring_result(const struct options *options, struct remote_job job,
				  struct connection *connection, char **result, int *status)
{
	const char *pattern = option_value(options, OPTION_RESULT) ?: PLAN_DEFAULT_RESULT;
	struct result_directory directory;
	struct remote_outcome outcome;
	const char *code = "";
	struct error *error = job.kind == JOB_COLLECT ? plan_analysis_code(options, &code) : NULL;

	error = error ?: result_directory_init(&directory, pattern, code);
	if (error)
		return error;
	job.result = &directory;
	job.label = directory.path;
	error = remote_job_run(&job, connection, &outcome);
	if (error && outcome.is_left_behind)
		error = offer_fetch(error, options, &job);
	if (outcome.has_arrived)
		*result = xstrdup(directory.path);
	else
		result_directory_discard(&directory);
	result_directory_deinit(&directory);
	*status = outcome.status;
	return error;
}

static struct error *run_job(const struct options *options, const struct remote_job *job,
			     char **result, int *status)
{
	struct remote_observer observer = { message, message_info, message_progress };
	CLEANUP(connection_deinit) struct connection connection;
	struct error *error = connection_init(&connection, &observer);
	struct remote_outcome outcome;

	if (error)
		return error;
	if (job->kind == JOB_COLLECT || job->kind == JOB_FETCH)
		return bring_result(options, *job, &connection, result, status);
	error = remote_job_run(job, &connection, &outcome);
	*status = outcome.status;
	return error;
}

static struct error *choose_job(const struct options *options, struct remote_job *job)
{
	const char *id = option_value(options, OPTION_FETCH);

	remote_job_make_id(job->id);
	job->kind = options->action == ACTION_COLLECT ? JOB_COLLECT : JOB_PLAIN;
	if (!id)
		return NULL;
	if (!is_collection_id(id))
		return error_remedy(error_usage("-fetch cannot be '%s'", id),
				    "give the id that the error gave when the link dropped; it "
				    "names a directory in ~/.runsa/results on the remote host");
	job->kind = JOB_FETCH;
	memcpy(job->id, id, sizeof(job->id));
	return NULL;
}

/*
 * Whether -command is meant for a remote collection that was started here, and so needs no login.
 */
static struct error *find_proxy(const struct options *options, const struct address *address,
				bool *found)
{
	const char *given = option_value(options, OPTION_RESULT);
	AUTO_FREE char *wanted = address_ssh_command(address);
	AUTO_FREE char *latest = NULL;
	AUTO_FREE char *host = NULL;

	if (!given)
		error_destroy(control_find_running(&latest));
	if (given || latest)
		host = proxy_find_host(given ?: latest);
	*found = host && !strcmp(host, wanted);
	if (*found || !host || !given)
		return NULL;
	return error_remedy(error_new("the collection into '%s' runs at '%s', not at '%s'", given,
				      host, wanted),
			    "leave out -target-system to give it the command");
}

struct error *remote_run(const struct options *options, int *status)
{
	const char *system = option_value(options, OPTION_TARGET_SYSTEM);
	CLEANUP(address_deinit) struct address address = {};
	CLEANUP(strings_deinit) struct strings words = {};
	AUTO_FREE char *result = NULL;
	struct remote_job job = {
		.address = &address,
		.install_directory = option_value(options, OPTION_TARGET_INSTALL_DIR),
		.timeout = DEFAULT_TIMEOUT,
		.label = "",
		.words = &words,
		.sends_input = options->command && options->action == ACTION_COLLECT,
	};
	bool wants_report = false, has_proxy = false;
	uint32_t max_saved = 0;
	struct error *error;

	if (!system)
		return error_remedy(
			error_usage("no remote host is given for the options that are about one"),
			"add -target-system ssh:user@host");
	error = address_init(&address, system) ?: choose_job(options, &job);
	error = error ?:
			value_time_within("-target-timeout",
					  option_value(options, OPTION_TARGET_TIMEOUT), MIN_TIMEOUT,
					  UINT64_MAX, "give at least 2 seconds", &job.timeout);
	error = error ?: collect_wants_report(options, &wants_report);
	error = error ?: plan_read_max_saved(options, &max_saved);
	if (!error && options->action == ACTION_COMMAND)
		error = find_proxy(options, &address, &has_proxy);
	if (error || has_proxy)
		return error ?: command_run(options);
	job.max_spikes = job.kind == JOB_FETCH ? PLAN_MOST_SAVED : max_saved;
	make_words(options, job.kind, &words);
	error = run_job(options, &job, &result, status);
	if (!error && result && wants_report)
		return show_closing(result);
	return error;
}
