// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options/options.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "cli/options/table.h"

#define SEE_HELP "'runsa -help' lists the options"
#define MAX_TYPO_DISTANCE 2

#define for_each_name(option, name)                                        \
	for (size_t option = 0; option < OPTION_COUNT; option++)           \
		for (const char *const *name = option_table[option].names; \
		     name < option_table[option].names + OPTION_MAX_NAMES && *name; name++)

static const char *name_of(enum option option)
{
	return option_table[option].names[0];
}

char *option_word(enum option option, const char *value)
{
	return xasprintf("-%s%s%s", name_of(option), option_table[option].value ? "=" : "", value);
}

static struct error *explain_unknown(const char *typed)
{
	struct error *error = error_usage("unknown option '-%s'", typed);
	size_t least = MIN(MAX_TYPO_DISTANCE, strlen(typed) / 2) + 1;
	const char *nearest = NULL;

	for_each_name(option, name) {
		if (text_distance(typed, *name) < least) {
			least = text_distance(typed, *name);
			nearest = *name;
		}
	}
	return nearest ? error_remedy(error, "did you mean -%s?", nearest) :
			 error_remedy(error, SEE_HELP "; a command's own options go after it");
}

static struct error *find_abbreviated(const char *typed, enum option *found)
{
	const char *match = NULL;

	for_each_name(option, name) {
		if (strncasecmp(*name, typed, strlen(typed)) != 0 || (match && *found == option))
			continue;
		/* Of -report and -report-output, -rep means the first. */
		if (match && text_starts_with(*name, match) && (*name)[strlen(match)] == '-')
			continue;
		if (match)
			return error_remedy(error_usage("'-%s' could be -%s or -%s", typed, match,
							*name),
					    "spell out more of it");
		match = *name;
		*found = option;
	}
	return match ? NULL : explain_unknown(typed);
}

static struct error *find(const char *typed, enum option *found)
{
	for_each_name(option, name) {
		if (strlen(typed) > 1 ? !strcasecmp(*name, typed) : !strcmp(*name, typed)) {
			*found = option;
			return NULL;
		}
	}
	for (const char *const *name = absent_options; *name; name++) {
		if (!strcasecmp(*name, typed))
			return error_remedy(error_usage("this version of runsa has no option -%s",
							typed),
					    "leave it out; " SEE_HELP);
	}
	/* Other profilers have their own meanings for single letters. */
	return strlen(typed) > 1 ? find_abbreviated(typed, found) : explain_unknown(typed);
}

/* Word processors and web pages turn hyphens into these. */
static const char *skip_dashes(const char *word)
{
	static const char *const dashes[] = { "--", "-", "\xe2\x80\x93", "\xe2\x80\x94",
					      "\xe2\x88\x92" };

	for (size_t i = 0; i < ARRAY_SIZE(dashes); i++) {
		if (text_starts_with(word, dashes[i]))
			return word + strlen(dashes[i]);
	}
	return word;
}

static bool is_option(const char *word)
{
	return skip_dashes(word) != word && strcmp(word, "-") != 0;
}

static bool can_be_value(const char *word)
{
	return word && (!is_option(word) || isdigit((unsigned char)word[1]));
}

static bool is_pid_list(const char *word)
{
	return word && *word && !word[strspn(word, "0123456789, \t\r\n")];
}

static struct error *check_repeat(enum option option, const char *earlier, const char *value)
{
	if (!strcmp(earlier, value))
		return NULL;
	return error_remedy(error_usage("-%s is given twice, as '%s' and as '%s'", name_of(option),
					earlier, value),
			    "keep one of them");
}

static struct error *add_value(struct options *options, enum option option, const char *value)
{
	const char *earlier = option_value(options, option);

	if (earlier && !(option_table[option].flags & OPTION_REPEATS))
		return check_repeat(option, earlier, value);
	vector_push(&options->values[option], xstrdup(value));
	return NULL;
}

static struct error *explain_missing_value(enum option option)
{
	struct error *error = error_usage("-%s needs a value", name_of(option));

	if (option == OPTION_PID)
		return error_remedy(error,
				    "if it came from $(pgrep ...), no process has that name");
	return error_remedy(error, "write -%s %s", name_of(option), option_table[option].value);
}

/* Takes the option at **@cursor and its values, and leaves the cursor at the last word used. */
static struct error *take_option(struct options *options, char *const **cursor)
{
	const char *typed = skip_dashes(**cursor), *equals = strchr(typed, '=');
	AUTO_FREE char *name = xstrndup(typed, strcspn(typed, "="));
	const char *value = equals ? equals + 1 : NULL;
	enum option option = OPTION_HELP;
	struct error *error = find(name, &option);
	const struct option_entry *entry = &option_table[option];

	if (error)
		return error;
	if (!entry->value && value)
		return error_remedy(error_usage("-%s takes no value", name_of(option)),
				    "leave out '=%s'", value);
	if (entry->value && !value && can_be_value((*cursor)[1]))
		value = *++*cursor;
	if (entry->value && !(value && *value) && !(entry->flags & OPTION_VALUE_OPTIONAL))
		return explain_missing_value(option);
	error = add_value(options, option, value ?: "");
	if (!error && option >= OPTION_PROCESS && option <= OPTION_CGROUP &&
	    can_be_value((*cursor)[1]))
		return error_remedy(
			error_usage("'%s' could be another target or a command", (*cursor)[1]),
			"repeat -%s for each target, or put -- before a command", name_of(option));
	while (!error && option == OPTION_PID && is_pid_list((*cursor)[1]))
		error = add_value(options, option, *++*cursor);
	return error;
}

static struct error *check_results(const struct options *options)
{
	const struct strings *results = &options->values[OPTION_RESULT];
	bool compares = options->action == ACTION_REPORT || options->action == ACTION_EXPORT;
	struct error *error = NULL;

	if (compares && results->count > 2)
		return error_remedy(error_usage("-result-dir is given %zu times", results->count),
				    "give one result, or two to compare");
	for (size_t i = 1; !compares && i < results->count; i++)
		error = error ?: check_repeat(OPTION_RESULT, results->items[0], results->items[i]);
	return error;
}

static struct error *check_fit(const struct options *options, enum option selector)
{
	const char *action = selector == OPTION_COUNT ? "collecting" : name_of(selector);
	const char *dash = selector == OPTION_COUNT ? "" : "-";

	for (size_t option = 0; option < OPTION_COUNT; option++) {
		if (!options->values[option].count ||
		    option_table[option].actions & 1U << options->action)
			continue;
		return error_remedy(
			error_usage("-%s does not go with %s%s", name_of(option), dash, action),
			selector == OPTION_COUNT ? "add -report KIND to look at a result" :
						   "leave it out, or run two commands");
	}
	if (options->command && options->action != ACTION_COLLECT &&
	    options->action != ACTION_COMMAND)
		return error_remedy(error_usage("'%s' is neither an option nor a value",
						options->command[0]),
				    "only a collection takes a command; a result is given with -r");
	return NULL;
}

static struct error *choose_action(struct options *options)
{
	enum option selector = OPTION_COUNT;

	if (option_value(options, OPTION_HELP)) {
		options->action = ACTION_HELP;
		return NULL;
	}
	for (size_t option = OPTION_COUNT; option--;) {
		if (options->values[option].count && option_table[option].flags & OPTION_SELECTS)
			selector = option;
	}
	if (selector != OPTION_COUNT)
		options->action = __builtin_ctz(option_table[selector].actions);
	return check_fit(options, selector) ?: check_results(options);
}

struct error *options_init(struct options *options, char *const *words)
{
	*options = (struct options){ .action = ACTION_COLLECT };
	if (!*words)
		return error_remedy(
			error_usage("nothing to do"),
			"try 'runsa -- COMMAND', 'runsa -pid PID' or 'runsa -duration 5'; " SEE_HELP);
	for (; *words && (is_option(*words) || option_value(options, OPTION_COMMAND)); words++) {
		struct error *error;

		/* What -command mark is to say may stand among the options. */
		if (!is_option(*words)) {
			vector_push(&options->values[OPTION_COMMAND], xstrdup(*words));
			continue;
		}
		if (!*skip_dashes(*words)) {
			if (!*++words)
				return error_remedy(error_usage("there is no command after --"),
						    "give the command to run, or leave out the --");
			break;
		}
		error = take_option(options, &words);
		if (error)
			return error;
	}
	options->command = *words ? words : NULL;
	return choose_action(options);
}

void options_deinit(struct options *options)
{
	for (size_t option = 0; option < OPTION_COUNT; option++)
		strings_deinit(&options->values[option]);
}
