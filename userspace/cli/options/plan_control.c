// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options/plan_control.h"

#include <string.h>

#include "base/clock.h"
#include "cli/options/values.h"

#define DEFAULT_DATA_LIMIT (UINT64_C(1000) << 20)
#define MIN_WINDOW (200 * MILLISECOND)
#define MAX_WINDOW (86400 * SECOND)
#define MIN_SPIKE (500 * MILLISECOND)
#define DEFAULT_MAX_SAVED 10

static struct error *read_pause(struct collection_plan *plan, const struct options *options)
{
	const char *text = option_value(options, OPTION_RESUME_AFTER);
	struct error *error;

	plan->starts_paused = option_value(options, OPTION_START_PAUSED);
	if (!text || value_is_zero(text))
		return NULL;
	plan->starts_paused = true;
	error = value_time("-resume-after", text, SECOND, &plan->resume_after);
	if (error || !plan->duration || plan->resume_after < plan->duration)
		return error;
	return error_remedy(error_usage("the duration would pass before -resume-after does"),
			    "give a longer -duration: it includes the pause");
}

static struct error *read_data_limit(struct collection_plan *plan, const char *text)
{
	plan->data_limit = text ? 0 : DEFAULT_DATA_LIMIT;
	if (!text || value_is_zero(text) || !strcasecmp(text, "unlimited"))
		return NULL;
	return value_megabytes("-data-limit", text, &plan->data_limit);
}

static struct error *read_window(struct collection_plan *plan, const char *text)
{
	if (!text || value_is_zero(text))
		return NULL;
	plan->preference.runs_long = true;
	return value_time_within("-ring-buffer", text, MIN_WINDOW, MAX_WINDOW,
				 "give from 0.2 seconds to 24h", &plan->window);
}

/* Returns what follows the colon, or NULL if the text before it is no condition. */
static const char *read_share(const char *text, double *share)
{
	int start = 0, end = 0;
	char name[4], digits[16], *rest;

	if (sscanf(text, " %3s >%n", name, &start) != 1 || !start || strcasecmp(name, "cpu") != 0)
		return NULL;
	text += start + (text[start] == '=');
	if (sscanf(text, " %15[0-9.] %n", digits, &end) != 1)
		return NULL;
	*share = strtod(digits, &rest) / 100;
	text += end + strspn(text + end, "% ");
	return !*rest && *share > 0 && *text == ':' ? text + 1 : NULL;
}

static struct error *read_rule(struct spike_rule *rule, const char *text)
{
	const char *time = read_share(text, &rule->share);

	if (!time)
		return error_remedy(
			value_refuse("-trigger", text),
			"write it as 'cpu>90%%:10s', in quotes, or the shell takes the >");
	return value_time_within("the trigger's time", time, MIN_SPIKE, UINT64_MAX,
				 "give at least 0.5 seconds, which is how often it looks",
				 &rule->duration);
}

struct error *plan_read_max_saved(const struct options *options, uint32_t *max_saved)
{
	const char *text = option_value(options, OPTION_MAX_SAVED);
	uint64_t count = DEFAULT_MAX_SAVED;
	struct error *error = value_whole("-max-saved", text, 1, PLAN_MOST_SAVED, &count);

	*max_saved = count;
	return error;
}

static struct error *read_trigger(struct collection_plan *plan, const struct options *options)
{
	const char *text = option_value(options, OPTION_TRIGGER);
	const char *most = option_value(options, OPTION_MAX_SAVED);
	struct error *error = plan_read_max_saved(options, &plan->max_saved);

	if (error || (!text && !most))
		return error;
	if (!text)
		return error_remedy(error_usage("-max-saved is given without -trigger"),
				    "leave it out: what -command dump saves is never removed");
	error = read_rule(&plan->trigger, text);
	if (error || plan->window > plan->trigger.duration)
		return error;
	return error_remedy(
		error_usage("-trigger needs a -ring-buffer that is longer than its time"),
		"add the time that you want from before the spike, as in -ring-buffer %g",
		(double)plan->trigger.duration / SECOND + 60);
}

struct error *plan_read_control(struct collection_plan *plan, const struct options *options)
{
	const char *cpus = option_value(options, OPTION_CPU_MASK);
	struct error *error = cpus ? cpu_mask_parse(&plan->cpus, cpus) : NULL;

	error = error ?: read_pause(plan, options);
	error = error ?: read_window(plan, option_value(options, OPTION_RING_BUFFER));
	error = error ?: read_trigger(plan, options);
	return error ?: read_data_limit(plan, option_value(options, OPTION_DATA_LIMIT));
}
