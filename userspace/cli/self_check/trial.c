// SPDX-License-Identifier: GPL-2.0-only
#include "cli/self_check/trial.h"

#include <errno.h>
#include <string.h>

#include "base/clock.h"
#include "base/scratch.h"
#include "base/signals.h"
#include "cli/self_check/workload.h"
#include "session/collection.h"

#define INTERVAL (MILLISECOND / 2)
#define ENOUGH_SAMPLES 1800
#define TIMEOUT (5 * SECOND)

struct attempt {
	struct collection_observer observer;
	struct trial *trial;
	struct worker workload; /* stopped once it has run long enough */
	struct result_counts counts;
	char *interruption; /* why the collection stopped before that, or NULL */
};

static struct attempt *attempt_of(struct collection_observer *observer)
{
	return container_of(observer, struct attempt, observer);
}

static void attempt_deinit(struct attempt *attempt)
{
	worker_deinit(&attempt->workload, TIMEOUT);
	free(attempt->interruption);
}

static void note_start(struct collection_observer *observer, const struct collection_start *start)
{
	const struct result_run *run = start->run;

	if (!strcmp(run->events[0].role, EVENT_CLOCK) &&
	    strcmp(run->sampler, sampler_name(SAMPLER_TIMER)) != 0)
		vector_push(&attempt_of(observer)->trial->notes,
			    xasprintf("it sampled by timer (%s)", run->sampler_reason));
}

/* The collection ends with its target. */
static void note_progress(struct collection_observer *observer, uint64_t elapsed,
			  const struct result_counts *counts, bool paused)
{
	struct attempt *attempt = attempt_of(observer);

	(void)paused;
	attempt->counts = *counts;
	if (counts->stored >= ENOUGH_SAMPLES || elapsed >= TIMEOUT)
		worker_deinit(&attempt->workload, TIMEOUT);
}

static void note_stop(struct collection_observer *observer, const char *reason)
{
	struct attempt *attempt = attempt_of(observer);

	if (attempt->workload.pid)
		attempt->interruption = xstrdup(reason);
	worker_deinit(&attempt->workload, TIMEOUT);
}

/* The events of -collect hotspots. */
static struct error *choose_events(struct sampler_preference *preference)
{
	struct error *error = NULL;

	if (preference->kind != SAMPLER_TIMER)
		error = events_parse(&preference->hardware, "cycles", INTERVAL);
	if (preference->kind == SAMPLER_PMU || preference->kind == SAMPLER_SHARED)
		return error;
	error_destroy(error);
	return events_parse(&preference->clock, EVENT_CLOCK, INTERVAL);
}

static struct error *collect_workload(struct attempt *attempt, enum sampler_kind kind,
				      const char *directory, struct collection_outcome *outcome)
{
	AUTO_FREE char *result = xasprintf("%s/result", directory);
	struct collection_plan plan = {
		.analysis = "hotspots",
		.analysis_code = "hs",
		.result_pattern = result,
		.preference = { .kind = kind, .is_trial = true },
	};
	struct error *error = choose_events(&plan.preference);

	vector_push(&plan.pids, attempt->workload.pid);
	error = error ?: collection_run(&plan, &attempt->observer, outcome);
	events_deinit(&plan.preference.hardware);
	events_deinit(&plan.preference.clock);
	vector_deinit(&plan.pids);
	return error;
}

static struct error *explain_interruption(const char *reason)
{
	return error_remedy(error_new("the self-check was cut short: %s", reason), "run it again");
}

static struct error *try_in(struct trial *trial, enum sampler_kind kind, const char *directory)
{
	CLEANUP(attempt_deinit)
	struct attempt attempt = {
		.observer = { .started = note_start,
			      .progress = note_progress,
			      .stopped = note_stop },
		.trial = trial,
	};
	struct collection_outcome outcome = {};
	struct error *failure, *error = workload_start(&attempt.workload);

	if (error)
		return error;
	failure = collect_workload(&attempt, kind, directory, &outcome);
	if (failure)
		trial_fail(trial, outcome.result ? VERDICT_UNSURE : VERDICT_UNAVAILABLE, failure);
	else if (attempt.interruption)
		error = explain_interruption(attempt.interruption);
	else
		trial_judge(trial, outcome.result, &attempt.counts);
	free(outcome.result);
	return error;
}

static struct error *try_in_temporary_directory(struct trial *trial, enum sampler_kind kind)
{
	AUTO_FREE char *directory = NULL;
	struct error *error = scratch_create("check", &directory);

	if (error)
		return error;
	error = try_in(trial, kind, directory);
	return error_first(error, scratch_remove(directory));
}

/* Signals are held for as long as there is a directory to remove. */
struct error *trial_run(struct trial *trial, enum sampler_kind kind)
{
	struct signals signals;
	struct error *error = signals_init(&signals) ?: try_in_temporary_directory(trial, kind);

	if (!error && signals_take(&signals))
		error = explain_interruption("a signal came");
	signals_deinit(&signals);
	return error;
}
