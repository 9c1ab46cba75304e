// SPDX-License-Identifier: GPL-2.0-only
#include "session/choice.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "sampler/driver/driver.h"
#include "sampler/perf/driverless.h"

static const char *const names[] = {
	[SAMPLER_AUTO] = "auto",
	[SAMPLER_PMU] = "pmu",
	[SAMPLER_SHARED] = "shared",
	[SAMPLER_TIMER] = "timer",
	[SAMPLER_DRIVERLESS] = "driverless",
};

/* Best first. */
static const struct candidate {
	enum sampler_kind kind;
	bool clock;
} candidates[] = {
	{ SAMPLER_PMU, false },	       { SAMPLER_SHARED, false },    { SAMPLER_TIMER, true },
	{ SAMPLER_DRIVERLESS, false }, { SAMPLER_DRIVERLESS, true },
};

struct failures {
	size_t count;
	enum sampler_kind kinds[ARRAY_SIZE(candidates)];
	struct error *errors[ARRAY_SIZE(candidates)];
};

const char *sampler_name(enum sampler_kind kind)
{
	return names[kind];
}

bool sampler_find(const char *name, enum sampler_kind *kind)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcasecmp(name, names[i])) {
			*kind = i;
			return true;
		}
	}
	return false;
}

static void failures_deinit(struct failures *failures)
{
	for (size_t i = 0; i < failures->count; i++)
		error_destroy(failures->errors[i]);
}

static bool has_same_cause_as_next(const struct failures *failures, size_t index)
{
	return index + 1 < failures->count &&
	       !strcmp(failures->errors[index]->cause, failures->errors[index + 1]->cause);
}

/* Such as "pmu, shared: one cause; timer: another". @chosen failed only with hardware events. */
static char *list_causes(const struct failures *failures, enum sampler_kind chosen)
{
	struct buffer text = {};

	for (size_t i = 0; i < failures->count; i++) {
		bool shares_cause = has_same_cause_as_next(failures, i);

		if (i + 1 < failures->count && failures->kinds[i] == failures->kinds[i + 1])
			continue;
		buffer_append_text(&text, failures->kinds[i] == chosen ? "counters" :
									 names[failures->kinds[i]]);
		buffer_append_text(&text, shares_cause ? ", " : ": ");
		if (!shares_cause)
			text_append(&text, "%s%s", failures->errors[i]->cause,
				    i + 1 < failures->count ? "; " : "");
	}
	return buffer_text(&text);
}

/* The driver's last word, and then that of the way without it. */
static char *list_remedies(const struct failures *failures)
{
	const char *driver = NULL, *driverless = NULL;

	for (size_t i = 0; i < failures->count; i++)
		*(failures->kinds[i] == SAMPLER_DRIVERLESS ? &driverless :
							     &driver) = failures->errors[i]->remedy;
	if (driver && driverless && !strstr(driver, "-collect hotspots") &&
	    strcmp(driver, driverless) != 0)
		return xasprintf("%s; or, without the module: %s", driver, driverless);
	return xstrdup(driver		  ?:
			       driverless ?:
			       "run 'runsa -self-check' to see what this machine allows");
}

static struct error *explain_mismatch(const struct sampler_preference *preference)
{
	if (preference->kind == SAMPLER_TIMER)
		return error_remedy(error_usage("the timer sampler cannot count '%s'",
						preference->hardware.items[0].name),
				    "use -collect hotspots with it, or leave out -sampler");
	return error_remedy(
		error_usage("the %s sampler counts only hardware events, not " EVENT_CLOCK,
			    names[preference->kind]),
		"use -sampler timer, or leave out -sampler");
}

static struct error *explain_failure(const struct sampler_preference *preference,
				     const struct failures *failures)
{
	AUTO_FREE char *causes = list_causes(failures, SAMPLER_AUTO);
	AUTO_FREE char *remedies = list_remedies(failures);
	struct buffer events = {};
	struct error *error;

	if (!failures->count)
		return explain_mismatch(preference);
	for (size_t i = 0; !preference->clock.count && i < preference->hardware.count; i++)
		text_append(&events, "%s '%s'", i ? "," : "", preference->hardware.items[i].name);
	buffer_string(&events, "");
	error = error_remedy(error_new("cannot sample%s (%s)", events.items, causes), "%s",
			     remedies);
	buffer_deinit(&events);
	return error;
}

static const char *explain_first_choice(const struct sampler_preference *preference,
					enum sampler_kind kind)
{
	if (kind == SAMPLER_PMU)
		return "";
	if (kind == SAMPLER_SHARED && !preference->kind)
		return "pmu would keep the counters and the watchdog for as long as this runs";
	return "as asked for";
}

struct error *choice_init(struct choice *choice, const struct sampler_preference *preference,
			  struct sampler_request *request)
{
	CLEANUP(failures_deinit) struct failures failures = {};

	*choice = (struct choice){};
	request->pauses_armed_watchdog = preference->kind == SAMPLER_PMU && !preference->is_trial;
	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
		enum sampler_kind kind = candidates[i].kind;
		struct error *error;

		request->events = candidates[i].clock ? &preference->clock : &preference->hardware;
		if (!request->events->count ||
		    (preference->kind ? preference->kind != kind :
					preference->runs_long && kind == SAMPLER_PMU))
			continue;
		error = kind == SAMPLER_DRIVERLESS ? driverless_open(request, &choice->sampler) :
						     driver_open(kind, request, &choice->sampler);
		if (!error) {
			choice->kind = kind;
			choice->reason = failures.count ?
						 list_causes(&failures, kind) :
						 xstrdup(explain_first_choice(preference, kind));
			return NULL;
		}
		failures.kinds[failures.count] = kind;
		failures.errors[failures.count++] = error;
	}
	return explain_failure(preference, &failures);
}

void choice_deinit(struct choice *choice)
{
	if (choice->sampler)
		choice->sampler->operations->destroy(choice->sampler);
	free(choice->reason);
	*choice = (struct choice){};
}
