// SPDX-License-Identifier: GPL-2.0-only
#include "cli/collect.h"

#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "cli/options/plan.h"
#include "cli/show.h"
#include "cli/terminal/message.h"

#define KILLED_STATUS_BASE 128

struct reporter {
	struct collection_observer observer;
	const struct collection_plan *plan;
};

static void tell_start(struct collection_observer *observer, const struct collection_start *start)
{
	const struct collection_plan *plan =
		container_of(observer, struct reporter, observer)->plan;
	const struct result_run *run = start->run;
	AUTO_FREE char *when = plan->duration ? xasprintf("It stops after %g s, or at Ctrl-C",
							  (double)plan->duration / SECOND) :
						xstrdup("Stop it with Ctrl-C");

	if (*run->sampler_reason && !plan->preference.kind)
		message_info("Using the %s sampler (%s).", run->sampler, run->sampler_reason);
	if (start->has_counters_to_itself)
		message_info("While this runs, %sperf cannot use the counters.",
			     start->paused_watchdog ? "the NMI watchdog is paused and " : "");
	if (start->control_error)
		message("warning: %s", start->control_error->cause);
	message_info("Collection started, into %s. %s%s.", start->result, when,
		     start->control_error ? "" : " or -command stop");
	if (plan->resume_after)
		message_info("It is paused for %g s.", (double)plan->resume_after / SECOND);
	else if (plan->starts_paused)
		message_info("It is paused until -command resume.");
}

static void tell_progress(struct collection_observer *observer, uint64_t elapsed,
			  const struct result_counts *counts, bool paused)
{
	AUTO_FREE char *text = xasprintf("%.1f s, %" PRIu64 " samples, %" PRIu64 " lost%s%s",
					 (double)elapsed / SECOND, counts->stored, counts->lost,
					 counts->throttled ? ", throttled" : "",
					 paused ? ", paused" : "");

	(void)observer;
	if (elapsed >= SECOND / 4)
		message_progress(text);
}

static void tell_info(struct collection_observer *observer, const char *sentence)
{
	(void)observer;
	message_info("%s", sentence);
}

static void tell_trouble(struct collection_observer *observer, const struct error *error)
{
	(void)observer;
	message("warning: %s", error->cause);
}

static void tell_stop(struct collection_observer *observer, const char *reason)
{
	(void)observer;
	message_info("Collection stopped: %s.", reason);
}

struct error *collect_wants_report(const struct options *options, bool *wants_report)
{
	static const char *const modes[] = { "full", "fast", "deferred", "none" };
	const char *mode = option_value(options, OPTION_FINALIZATION_MODE) ?: modes[0];

	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		*wants_report = i < 2 && !option_value(options, OPTION_NO_SUMMARY);
		if (!strcasecmp(mode, modes[i]))
			return NULL;
	}
	return error_remedy(
		error_usage("there is no finalization mode '%s'", mode),
		"use none or deferred to collect only, and full or fast for a report too");
}

static struct error *conclude(struct error *error, const char *result, bool wants_report)
{
	if (!error)
		return wants_report ? show_closing(result) : NULL;
	if (!result)
		return error;
	return error_remedy(error, "%s; what was recorded until then is in '%s'",
			    error->remedy ?: "collect again", result);
}

struct error *collect(const struct options *options, int *status)
{
	CLEANUP(plan_deinit) struct collection_plan plan = {};
	struct reporter reporter = {
		{ tell_start, tell_progress, tell_stop, tell_info, tell_trouble }, &plan
	};
	struct collection_outcome outcome;
	bool wants_report = false;
	struct error *error = plan_init(&plan, options) ?:
				      collect_wants_report(options, &wants_report);

	if (error)
		return error;
	error = collection_run(&plan, &reporter.observer, &outcome);
	error = conclude(error, outcome.result, wants_report);
	free(outcome.result);
	if (option_value(options, OPTION_RETURN_APP_EXITCODE) && outcome.command_status >= 0)
		*status = WIFSIGNALED(outcome.command_status) ?
				  KILLED_STATUS_BASE + WTERMSIG(outcome.command_status) :
				  WEXITSTATUS(outcome.command_status);
	return error;
}
