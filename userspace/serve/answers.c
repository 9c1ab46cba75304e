// SPDX-License-Identifier: GPL-2.0-only
#include "serve/answers.h"

#include <inttypes.h>

#include "base/scratch.h"
#include "base/text.h"
#include "export/export.h"
#include "serve/folder.h"
#include "viewer/page.h"

#define DEFAULT_SECONDS "30" /* as Go's own handler has */
#define MAX_SECONDS 3600

/* Of all options, only these can be asked for. None names a command or a file to write. */
#define WHOLE_SYSTEM "analyze-system"
#define TARGETS "container, pod, cgroup, pid, target-process, " WHOLE_SYSTEM

#define for_each_parameter(parameter, query)                                   \
	for (const struct evkeyval *parameter = (query)->tqh_first; parameter; \
	     parameter = parameter->next.tqe_next)

/* @known is a list with commas. */
static struct error *check_parameters(const struct evkeyvalq *query, const char *known)
{
	CLEANUP(strings_deinit) struct strings names = {};

	text_split(known, ",", &names);
	for_each_parameter(parameter, query) {
		if (strcmp(parameter->key, "token") != 0 && !strings_have(&names, parameter->key))
			return error_remedy(error_usage("there is no parameter '%s'",
							parameter->key),
					    "this address takes only %s", known);
	}
	return NULL;
}

/* Of two @names, the first is the baseline. */
static struct error *write_view(const char *const *names, size_t count,
				struct export_request request, FILE *out)
{
	CLEANUP(profile_query_close) struct profile_query baseline = {};
	CLEANUP(profile_query_close) struct profile_query shown = {};
	struct error *error = count > 1 ? serve_folder_open(&baseline, names[0]) : NULL;

	request.baseline = count > 1 ? &baseline : NULL;
	error = error ?: serve_folder_open(&shown, names[count - 1]);
	return error ?: export_html.write(&shown, &request, out);
}

struct error *serve_answer_view(const struct serve_settings *settings,
				const struct evkeyvalq *query, FILE *out)
{
	struct export_request request = {};
	struct error *error = check_parameters(query, "r");
	const char *names[2];
	size_t count = 0;

	if (error)
		return error;
	for_each_parameter(parameter, query)
		if (!strcmp(parameter->key, "r"))
			names[count++ % 2] = parameter->value;
	if (!count || count > 2)
		return error_remedy(error_usage("%zu results are asked for", count),
				    "give r=NAME once, or twice to compare");
	error = source_folders_add(&request.sources, &settings->source_folders);
	error = error ?: write_view(names, count, request, out);
	source_folders_deinit(&request.sources);
	return error;
}

/* Joined to its name, a value cannot pass for another option or for a command. */
static struct error *add_word(struct strings *words, const char *key, const char *value)
{
	if (!strcmp(key, "token") || !strcmp(key, "seconds"))
		return NULL;
	if (!*value)
		return error_remedy(error_usage("the parameter '%s' is empty", key),
				    "give it a value, or leave it out");
	if (strcmp(key, WHOLE_SYSTEM) != 0)
		vector_push(words, xasprintf("-%s=%s", key, value));
	else if (!strcmp(value, "true"))
		vector_push(words, xstrdup("-" WHOLE_SYSTEM));
	else
		return error_remedy(error_usage("%s cannot be '%s'", key, value),
				    "give true, or leave it out");
	return NULL;
}

static struct error *collect_as_asked(const struct serve_settings *settings,
				      const struct evkeyvalq *query, struct serve_collection *asked)
{
	struct error *error = NULL;

	for_each_parameter(parameter, query)
		error = error ?: add_word(&asked->words, parameter->key, parameter->value);
	error = error ?: settings->collect(settings->context, asked);
	strings_deinit(&asked->words);
	return error;
}

struct error *serve_answer_start(const struct serve_settings *settings,
				 const struct evkeyvalq *query, void (*started)(const char *result))
{
	return check_parameters(query, "collect, duration, " TARGETS) ?:
		       collect_as_asked(settings, query,
					&(struct serve_collection){ .started = started });
}

static struct error *scrape_into(const char *directory, uint64_t seconds,
				 const struct serve_settings *settings,
				 const struct evkeyvalq *query, FILE *out)
{
	AUTO_FREE char *result = xasprintf("%s/result", directory);
	struct serve_collection asked = { .result = result };
	CLEANUP(profile_query_close) struct profile_query everything = {};
	struct error *error;

	vector_push(&asked.words, xasprintf("-duration=%" PRIu64, seconds));
	error = collect_as_asked(settings, query, &asked) ?:
			profile_query_open(&everything, result, NULL);
	return error ?: export_pprof.write(&everything, &(struct export_request){}, out);
}

struct error *serve_answer_scrape(const struct serve_settings *settings,
				  const struct evkeyvalq *query, FILE *out)
{
	const char *text = evhttp_find_header(query, "seconds") ?: DEFAULT_SECONDS;
	struct error *error = check_parameters(query, "seconds, " TARGETS);
	AUTO_FREE char *directory = NULL;
	uint64_t seconds = 0;

	if (!error && (!text_to_number(text, &seconds) || !seconds || seconds > MAX_SECONDS))
		return error_remedy(error_usage("seconds cannot be '%s'", text),
				    "give a whole number from 1 to %d", MAX_SECONDS);
	error = error ?: scratch_create("scrape", &directory);
	if (error)
		return error;
	error = scrape_into(directory, seconds, settings, query, out);
	return error_first(error, scratch_remove(directory));
}
