// SPDX-License-Identifier: GPL-2.0-only
#include "cli/serve.h"

#include <errno.h>

#include "base/signals.h"
#include "cli/options/plan.h"
#include "cli/options/values.h"
#include "cli/terminal/message.h"
#include "naming/source_folders.h"
#include "serve/guard.h"
#include "serve/server.h"

/* Given with -serve, these are for each of its collections. */
static const enum option shared_options[] = { OPTION_EVENTS,	OPTION_KNOB,	  OPTION_FREQUENCY,
					      OPTION_SAMPLER,	OPTION_NO_STACKS, OPTION_DATA_LIMIT,
					      OPTION_JIT_ATTACH };

struct start_observer {
	struct collection_observer observer;
	const struct serve_collection *asked;
};

static void tell_start(struct collection_observer *observer, const struct collection_start *start)
{
	const struct serve_collection *asked =
		container_of(observer, struct start_observer, observer)->asked;

	if (asked->started)
		asked->started(start->result);
}

static struct error *make_plan(const struct options *given, const struct serve_collection *asked,
			       struct options *options, struct collection_plan *plan)
{
	CLEANUP(strings_deinit) struct strings words = {};

	for (size_t i = 0; i < ARRAY_SIZE(shared_options); i++)
		vector_for_each(value, &given->values[shared_options[i]])
			vector_push(&words, option_word(shared_options[i], *value));
	vector_for_each(word, &asked->words)
		vector_push(&words, xstrdup(*word));
	vector_push(&words, xasprintf("-result-dir=%s", asked->result ?: PLAN_DEFAULT_RESULT));
	vector_push(&words, NULL);
	return options_init(options, words.items) ?: plan_init(plan, options);
}

static struct error *collect_for(void *given, const struct serve_collection *asked)
{
	CLEANUP(options_deinit) struct options options = {};
	CLEANUP(plan_deinit) struct collection_plan plan = {};
	struct start_observer start_observer = { { .started = tell_start }, asked };
	struct collection_outcome outcome = {};
	struct error *error = make_plan(given, asked, &options, &plan);

	plan.preference.runs_long = true;
	error = error ?: collection_run(&plan, &start_observer.observer, &outcome);
	free(outcome.result);
	return error;
}

/* A mistake in them is to show now, and not at the first collection. */
static struct error *check_shared_options(const struct options *given)
{
	CLEANUP(options_deinit) struct options options = {};
	CLEANUP(plan_deinit) struct collection_plan plan = {};

	return make_plan(given, &(struct serve_collection){}, &options, &plan);
}

static struct error *tell_address(const char *address)
{
	if (puts(address) < 0 || fflush(stdout))
		return error_errno(errno, "cannot write to standard output");
	message_info("Open that address, and keep it to yourself. Stop the server with Ctrl-C.");
	return NULL;
}

/* They are opened for each page, in a worker and from another directory. */
static struct error *find_source_folders(const struct options *options, struct strings *paths)
{
	const struct strings *given = &options->values[OPTION_SOURCE_SEARCH_DIR];
	CLEANUP(source_folders_deinit) struct source_folders folders = {};
	struct error *error = source_folders_add(&folders, given);

	for (size_t i = 0; !error && i < given->count; i++) {
		char *path = realpath(given->items[i], NULL);

		if (!path)
			return error_errno(errno, "cannot find the folder '%s'", given->items[i]);
		vector_push(paths, path);
	}
	return error;
}

static struct error *enter_folder(const struct options *options)
{
	const char *named = option_value(options, OPTION_SERVE);
	const char *other = option_value(options, OPTION_RESULT);
	const char *folder = *named ? named : other ?: ".";

	if (*named && other)
		return error_remedy(error_usage("two folders are given, '%s' and '%s'", named,
						other),
				    "keep one of them");
	if (chdir(folder))
		return error_errno(errno, "cannot open the folder '%s'", folder);
	if (!access(RESULT_VERSION_FILE, F_OK) && !access(RESULT_SEGMENTS_DIRECTORY, F_OK))
		return error_remedy(error_usage("'%s' is a result, not a folder of results",
						folder),
				    "serve the folder that holds it, or use -export html");
	return NULL;
}

static struct error *run_until_signal(struct serve_settings *settings)
{
	struct signals signals;
	struct error *error = signals_init(&signals);

	settings->stop_fd = signals.fd;
	error = error ?: serve_run(settings);
	signals_deinit(&signals);
	return error;
}

struct error *serve(const struct options *options)
{
	const char *port_text = option_value(options, OPTION_PORT);
	struct serve_settings settings = { .context = (void *)options,
					   .collect = collect_for,
					   .listening = tell_address };
	AUTO_FREE char *token = NULL;
	uint64_t port = 0;
	struct error *error = value_whole("-port", port_text, 0, UINT16_MAX, &port);

	error = error ?: check_shared_options(options);
	error = error ?: serve_token_create(option_value(options, OPTION_TOKEN_FILE), &token);
	error = error ?: find_source_folders(options, &settings.source_folders);
	settings.port = port;
	settings.token = token;
	error = error ?: enter_folder(options) ?: run_until_signal(&settings);
	strings_deinit(&settings.source_folders);
	return error;
}
