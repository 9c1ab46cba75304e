// SPDX-License-Identifier: GPL-2.0-only
#include "cli/command.h"

#include <string.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/text.h"
#include "cli/terminal/message.h"
#include "control/call.h"
#include "output/number.h"
#include "output/text.h"
#include "result/snapshot.h"

#define SHORT_TIMEOUT (30 * SECOND)
#define LONG_TIMEOUT (300 * SECOND) /* for those that wait for the last files to be copied */
#define MEGABYTE (1 << 20)

struct call {
	const struct command *command;
	struct buffer text;
	char *result;
	bool wants_json;
	json_t *answer;
};

static const char *text_in(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static double number_in(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static struct number count_in(const json_t *object, const char *key)
{
	return number_grouped(json_integer_value(json_object_get(object, key)));
}

static void show_message(const struct call *call)
{
	message_info("The collection into %s %s.", call->result, text_in(call->answer, "message"));
}

static void show_saved(const struct call *call)
{
	AUTO_FREE char *suffix = text_printable(text_in(call->answer, "suffix"));
	AUTO_FREE char *path = result_snapshot_path(call->result, suffix);
	AUTO_FREE char *printable = text_printable(path);

	puts(isatty(STDOUT_FILENO) ? printable : path);
}

static void write_flight(const json_t *status)
{
	const json_t *trigger = json_object_get(status, "trigger");
	const json_t *watching = json_object_get(trigger, "watching");

	if (number_in(status, "ring_buffer") > 0)
		text_write_field(stdout, "Window", "the last %g s",
				 number_in(status, "ring_buffer"));
	for (size_t i = 0; i < json_array_size(watching); i++)
		text_write_field(stdout, i ? "" : "Trigger", "%s",
				 json_string_value(json_array_get(watching, i)) ?: "");
	if (watching)
		text_write_field(stdout, "Spikes", "%s saved", count_in(trigger, "saved").text);
}

static void write_progress(const char *label, double done, double limit, const char *unit)
{
	if (limit > 0)
		text_write_field(stdout, label, "%.1f %s of %g %s", done, unit, limit, unit);
	else
		text_write_field(stdout, label, "%.1f %s", done, unit);
}

static void write_status(const json_t *status)
{
	const json_t *samples = json_object_get(status, "samples");

	text_write_field(stdout, "Result", "%s", text_in(status, "result"));
	text_write_field(stdout, "State", "%s, as pid %.0f", text_in(status, "state"),
			 number_in(status, "pid"));
	text_write_field(stdout, "Analysis", "%s", text_in(status, "analysis"));
	text_write_field(stdout, "Sampler", "%s", text_in(status, "sampler"));
	text_write_field(stdout, "Target", "%s", text_in(status, "target"));
	write_progress("Elapsed", number_in(status, "elapsed_time"), number_in(status, "duration"),
		       "s");
	text_write_field(stdout, "Samples", "%s taken = %s stored + %s lost + %s filtered",
			 count_in(samples, "taken").text, count_in(samples, "stored").text,
			 count_in(samples, "lost").text, count_in(samples, "filtered").text);
	write_progress("Data", number_in(status, "data_bytes") / MEGABYTE,
		       number_in(status, "data_limit_bytes") / MEGABYTE, "MB");
	write_flight(status);
}

/* As JSON, the collector's answer is passed on as it was parsed, with the result's path added. */
static void show_status(const struct call *call)
{
	AUTO_FREE char *printable = text_printable(call->result);

	json_object_set_new(call->answer, "result",
			    json_string(call->result) ?: json_string(printable));
	if (!call->wants_json) {
		write_status(call->answer);
		return;
	}
	json_dumpf(call->answer, stdout,
		   JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
	putchar('\n');
}

static const struct command {
	const char *name;
	void (*show)(const struct call *call);
	uint64_t timeout;
	bool takes_text;
} commands[] = {
	{ "stop", show_message, LONG_TIMEOUT },	       { "detach", show_message, LONG_TIMEOUT },
	{ "pause", show_message, SHORT_TIMEOUT },      { "resume", show_message, SHORT_TIMEOUT },
	{ "mark", show_message, SHORT_TIMEOUT, true }, { "status", show_status, SHORT_TIMEOUT },
	{ "dump", show_saved, LONG_TIMEOUT },
};

static void call_deinit(struct call *call)
{
	buffer_deinit(&call->text);
	free(call->result);
	json_decref(call->answer);
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcasecmp(name, commands[i].name))
			return &commands[i];
	return NULL;
}

static struct error *explain_unknown(const char *name)
{
	if (!strcasecmp(name, "cancel"))
		return error_remedy(
			error_usage("runsa has no -command cancel: it never discards a result"),
			"use -command stop, and then remove the directory");
	return error_remedy(error_usage("there is no command '%s'", name),
			    "use stop, detach, pause, resume, mark, status or dump; "
			    "a program to profile goes after --");
}

static struct error *read_text(struct call *call, const struct options *options)
{
	const struct strings *words = &options->values[OPTION_COMMAND];
	struct buffer *text = &call->text;

	for (size_t i = 1; i < words->count; i++)
		text_append(text, "%s%s", text->items ? " " : "", words->items[i]);
	for (char *const *word = options->command; word && *word; word++)
		text_append(text, "%s%s", text->items ? " " : "", *word);
	if (text->items && !call->command->takes_text)
		return error_remedy(error_usage("'%s' is neither an option nor a value",
						buffer_text(text)),
				    "only mark takes a text; a result is given with -r");
	if (text->count > CONTROL_MAX_TEXT)
		return error_remedy(error_usage("the mark's text is too long"),
				    "keep it to %d bytes", CONTROL_MAX_TEXT);
	return NULL;
}

static struct error *read_format(struct call *call, const char *format)
{
	call->wants_json = format && !strcasecmp(format, "json");
	if (!format || !strcasecmp(format, "text") ||
	    (call->wants_json && call->command->show == show_status))
		return NULL;
	return error_remedy(error_usage("-command %s has no format '%s'", call->command->name,
					format),
			    "leave it out; only -command status has another, which is json");
}

static struct error *find_result(struct call *call, const char *given)
{
	if (!given)
		return control_find_running(&call->result);
	call->result = xstrdup(given);
	for (size_t length = strlen(given); length > 1 && given[length - 1] == '/'; length--)
		call->result[length - 1] = 0;
	return NULL;
}

struct error *command_run(const struct options *options)
{
	const char *name = option_value(options, OPTION_COMMAND);
	CLEANUP(call_deinit) struct call call = { .command = find_command(name) };
	struct error *error;

	if (!call.command)
		return explain_unknown(name);
	error = read_text(&call, options) ?:
					    read_format(&call, option_value(options, OPTION_FORMAT));
	error = error ?: find_result(&call, option_value(options, OPTION_RESULT));
	error = error ?:
			control_call(call.result, call.command->name, buffer_text(&call.text),
				     call.command->timeout, &call.answer);
	if (!error)
		call.command->show(&call);
	return error;
}
