// SPDX-License-Identifier: GPL-2.0-only
#include "cli/remote.h"

#include "base/clock.h"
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

#define DEFAULT_PATIENCE (30 * SECOND)
#define MIN_PATIENCE (2 * SECOND)

static bool is_about_target(enum option option)
{
	return option >= OPTION_TARGET_SYSTEM && option <= OPTION_FETCH;
}

bool remote_is_wanted(const struct options *options)
{
	for (size_t option = 0; option < OPTION_COUNT; option++) {
		if (is_about_target(option) && options->values[option].count)
			return options->action != ACTION_HELP;
	}
	return false;
}

static void add_option(struct strings *words, struct strings *rest, enum option option,
		       const struct strings *values)
{
	const struct option_entry *entry = &option_table[option];

	vector_for_each(value, values) {
		if (value == values->items || entry->flags & OPTION_REPEATS)
			vector_push(words, xasprintf("-%s%s%s", entry->names[0],
						     entry->value ? "=" : "", *value));
		else
			vector_push(rest, xstrdup(*value)); /* as the text of -command mark */
	}
}

/* Every option goes to the target but those about reaching it, and the agent names the result. */
static void make_words(const struct options *options, enum job job, struct strings *words)
{
	CLEANUP(strings_deinit) struct strings rest = {};

	for (size_t option = 0; option < OPTION_COUNT; option++) {
		if (!is_about_target(option) && (option != OPTION_RESULT || job == JOB_PLAIN))
			add_option(words, &rest, option, &options->values[option]);
	}
	if (job == JOB_COLLECT)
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
	AUTO_FREE char *text = xasprintf(" -%s%s%s", option_table[option].names[0],
					 *quoted == '-' ? "=" : " ", quoted);

	if (value)
		buffer_append(command, text, strlen(text));
}

static struct error *offer_fetch(struct error *error, const struct options *options,
				 const struct errand *errand)
{
	CLEANUP(buffer_deinit) struct buffer command = {};
	AUTO_FREE char *remedy = xstrdup(error->remedy ?: "check the target");

	append_option(&command, OPTION_TARGET_SYSTEM, option_value(options, OPTION_TARGET_SYSTEM));
	append_option(&command, OPTION_TARGET_INSTALL_DIR, errand->install_directory);
	append_option(&command, OPTION_FETCH, errand->id);
	append_option(&command, OPTION_RESULT, errand->label);
	buffer_string(&command, "");
	return error_remedy(error,
			    "%s; the collection stops, and its data stays there until you run: "
			    "runsa%s",
			    remedy, (const char *)command.items);
}

static struct error *bring_result(const struct options *options, struct errand errand,
				  struct connection *connection, char **result, int *status)
{
	const char *pattern = option_value(options, OPTION_RESULT) ?: PLAN_DEFAULT_RESULT;
	struct result_directory directory;
	struct errand_outcome outcome;
	const char *code = "";
	struct error *error = errand.job == JOB_COLLECT ? plan_analysis_code(options, &code) : NULL;

	error = error ?: result_directory_init(&directory, pattern, code);
	if (error)
		return error;
	errand.result = &directory;
	errand.label = directory.path;
	error = errand_run(&errand, connection, &outcome);
	if (error && outcome.is_left_behind)
		error = offer_fetch(error, options, &errand);
	if (outcome.has_arrived)
		*result = xstrdup(directory.path);
	else
		result_directory_discard(&directory);
	result_directory_deinit(&directory);
	*status = outcome.status;
	return error;
}

static void tell(const char *text)
{
	message("%s", text);
}

static void tell_news(const char *text)
{
	message_news("%s", text);
}

static struct error *run_errand(const struct options *options, const struct errand *errand,
				char **result, int *status)
{
	struct remote_observer observer = { tell, tell_news, message_progress };
	CLEANUP(connection_deinit) struct connection connection;
	struct error *error = connection_init(&connection, &observer);
	struct errand_outcome outcome;

	if (error)
		return error;
	if (errand->job == JOB_COLLECT || errand->job == JOB_FETCH)
		return bring_result(options, *errand, &connection, result, status);
	error = errand_run(errand, &connection, &outcome);
	*status = outcome.status;
	return error;
}

static struct error *read_patience(const char *text, uint64_t *patience)
{
	struct error *error = text ? value_time("-target-timeout", text, SECOND, patience) : NULL;

	if (error || *patience >= MIN_PATIENCE)
		return error;
	return error_remedy(error_usage("-target-timeout cannot be '%s'", text),
			    "give at least 2 seconds");
}

static struct error *choose_job(const struct options *options, struct errand *errand)
{
	const char *id = option_value(options, OPTION_FETCH);

	errand_make_id(errand->id);
	errand->job = options->action == ACTION_COLLECT ? JOB_COLLECT : JOB_PLAIN;
	if (!id)
		return NULL;
	if (!is_collection_id(id))
		return error_remedy(error_usage("-fetch cannot be '%s'", id),
				    "give the id that the error gave when the link dropped; it "
				    "names a directory in ~/.runsa/results on the target");
	errand->job = JOB_FETCH;
	memcpy(errand->id, id, sizeof(errand->id));
	return NULL;
}

static struct error *read_address(const struct options *options, struct address *address)
{
	const char *text = option_value(options, OPTION_TARGET_SYSTEM);

	if (text)
		return address_init(address, text);
	return error_remedy(error_usage("no target is given for the options that are about one"),
			    "add -target-system ssh:user@host");
}

/* Whether -command is meant for a remote collection that was started here, and so needs no login. */
static struct error *find_proxy(const struct options *options, const struct address *address,
				bool *found)
{
	const char *given = option_value(options, OPTION_RESULT);
	AUTO_FREE char *wanted = address_ssh_command(address);
	AUTO_FREE char *latest = NULL;
	AUTO_FREE char *target = NULL;

	if (!given)
		error_destroy(control_find_running(&latest));
	if (given || latest)
		target = proxy_find_target(given ?: latest);
	*found = target && !strcmp(target, wanted);
	if (*found || !target || !given)
		return NULL;
	return error_remedy(error_new("the collection into '%s' runs at '%s', not at '%s'", given,
				      target, wanted),
			    "leave out -target-system to give it the command");
}

struct error *remote_run(const struct options *options, int *status)
{
	CLEANUP(address_deinit) struct address address = {};
	CLEANUP(strings_deinit) struct strings words = {};
	AUTO_FREE char *result = NULL;
	struct errand errand = {
		.address = &address,
		.install_directory = option_value(options, OPTION_TARGET_INSTALL_DIR),
		.patience = DEFAULT_PATIENCE,
		.label = "",
		.words = &words,
		.sends_input = options->command && options->action == ACTION_COLLECT,
	};
	bool wants_report = false, has_proxy = false;
	uint32_t max_saved = 0;
	struct error *error = read_address(options, &address) ?: choose_job(options, &errand);

	error = error ?:
			read_patience(option_value(options, OPTION_TARGET_TIMEOUT),
				      &errand.patience);
	error = error ?: collect_wants_report(options, &wants_report);
	error = error ?: plan_read_max_saved(options, &max_saved);
	if (!error && options->action == ACTION_COMMAND)
		error = find_proxy(options, &address, &has_proxy);
	if (error || has_proxy)
		return error ?: command_run(options);
	errand.max_spikes = errand.job == JOB_FETCH ? PLAN_MOST_SAVED : max_saved;
	make_words(options, errand.job, &words);
	error = run_errand(options, &errand, &result, status);
	if (!error && result && wants_report)
		return show_closing(result);
	return error;
}
