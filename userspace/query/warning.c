// SPDX-License-Identifier: GPL-2.0-only
#include "query/warning.h"

#include <inttypes.h>

#include "query/breakage.h"

#define NOTABLE_BROKEN_PERCENT 5

#define WARN(warnings, ...) vector_push(warnings, xasprintf(__VA_ARGS__))

static bool uses_counters(const struct result_run *run)
{
	for (size_t i = 0; i < run->event_count; i++)
		if (strcmp(run->events[i].role, "cpu-clock") != 0)
			return true;
	return false;
}

char *profile_describe_sampler(const struct profile *profile)
{
	const struct result_run *run = profile->run;
	const char *manner = "";

	if (uses_counters(run))
		manner = run->emulated ? ", on an emulated PMU" : "";
	else if (run->event_count && strcmp(run->sampler, "timer") != 0)
		manner = ", by timer";
	if (*run->sampler_reason)
		return xasprintf("%s%s (%s)", run->sampler, manner, run->sampler_reason);
	return xasprintf("%s%s", run->sampler, manner);
}

bool profile_sampler_needs_label(const struct profile *profile)
{
	return strcmp(profile->run->sampler, "pmu") != 0;
}

static void warn_of_losses(const struct profile *profile, struct strings *warnings)
{
	const struct result_counts *counts = &profile->outcome.counts;

	if (!profile->outcome.ended)
		WARN(warnings,
		     "the result is partial: its collection was cut short, or still runs");
	if (profile->outcome.damaged || profile->code.damaged)
		WARN(warnings, "the result is partial: some of it is damaged or missing");
	if (counts->lost)
		WARN(warnings,
		     "%" PRIu64 " of %" PRIu64 " samples were lost, so totals are too low",
		     counts->lost, counts->taken - counts->filtered);
	if (counts->throttled)
		WARN(warnings,
		     "sampling was throttled %" PRIu64 " time%s; a longer interval avoids that",
		     counts->throttled, counts->throttled == 1 ? "" : "s");
	if (counts->sideband_lost)
		WARN(warnings,
		     "records of processes and mappings were lost (%" PRIu64
		     "), so some names may be missing or wrong",
		     counts->sideband_lost);
}

static void warn_of_missing_time(const struct profile *profile, struct strings *warnings)
{
	const struct profile_accounts *accounts = &profile->accounts;

	if (accounts->missing_time)
		WARN(warnings,
		     "%.0f%% of the CPU time that the kernel charged to the targets has no samples, "
		     "and is called " PROFILE_MISSING_NAME "; %s",
		     profile_percent(accounts->missing_time, accounts->target_time),
		     accounts->is_per_thread ?
			     "short threads, setuid programs and, on most hosts, kernel mode are "
			     "sampled only with root or CAP_PERFMON" :
			     "the usual causes are lost samples, a container's first moments, late "
			     "timers and very frequent wake-ups");
	if (accounts->overflowed)
		WARN(warnings, "only the first %d of the kernel's accounts of CPU time are used",
		     PROFILE_MAX_ACCOUNTS);
}

static void warn_of_event(const struct profile *profile, size_t index, struct strings *warnings)
{
	const struct profile_event *event = &profile->events[index];
	const char *name = profile->run->events[index].name;

	if (!profile_is_counted(profile, index))
		WARN(warnings, "%s never got a counter, so it was not counted", name);
	else if (event->starved_cpus)
		WARN(warnings, "figures for %s are low estimates: it got no counter on %u CPU%s",
		     name, event->starved_cpus, event->starved_cpus == 1 ? "" : "s");
	else if (event->estimated)
		WARN(warnings, "figures for %s are estimates: it took turns on the counters", name);
}

static void warn_of_stacks(const struct profile_query *query, struct strings *warnings)
{
	struct profile_breakage breakage;
	const struct profile_break *worst = breakage.breaks;
	double percent;

	profile_breakage_init(&breakage, query);
	percent = profile_percent(breakage.samples - breakage.whole, breakage.samples);
	if (breakage.count && percent >= NOTABLE_BROKEN_PERCENT)
		WARN(warnings,
		     "%d%% of stacks are not whole, so their outer callers' totals are too low; "
		     "the most common end is %s, in %s",
		     (int)percent, worst->ending->root, worst->module->name);
}

static void warn_of_schedule(const struct profile_schedule *schedule, struct strings *warnings)
{
	if (schedule->lossy)
		WARN(warnings,
		     "some context switches are missing; waits and runs were cut short there, "
		     "so their totals are too low");
	if (schedule->paused)
		WARN(warnings, "waits were cut short where the collection was paused");
	if (schedule->overflowed)
		WARN(warnings, "waits have too many different stacks, so some are shown without");
}

static void warn_of_tasks(const struct profile_query *query, struct strings *warnings)
{
	const struct profile_track_index *tasks = &query->profile->track;

	if (tasks->lost)
		WARN(warnings,
		     "%" PRIu64
		     " ITT tasks were lost: they came too fast, were nested too deep, or "
		     "too many were open at once",
		     tasks->lost);
	if (query->paused_samples)
		WARN(warnings,
		     "%" PRIu64 " samples are left out, since their program had called "
		     "__itt_pause",
		     query->paused_samples);
	if (tasks->incomplete)
		WARN(warnings, "some ITT tasks are left out, since there are too many to hold or "
			       "their records are damaged");
}

static bool is_shown(const struct profile_module_totals *totals)
{
	return totals->samples || totals->in_tree;
}

static void warn_of_kernel(const struct profile_query *query, struct strings *warnings)
{
	if (query->code->kernel.snapshots.count)
		return;
	vector_for_each(totals, &query->modules)
		if (totals->module->kind == RESULT_MODULE_KERNEL && is_shown(totals))
			WARN(warnings, "kernel code has no names: %s", totals->module->problem);
}

static void warn_of_files(const struct profile_query *query, struct strings *warnings)
{
	vector_for_each(totals, &query->modules)
		for (size_t i = 0; is_shown(totals) && i < totals->module->notes.count; i++)
			WARN(warnings, "%s: %s", totals->module->name,
			     totals->module->notes.items[i]);
}

void profile_list_warnings(const struct profile_query *query, struct strings *warnings)
{
	const struct profile *profile = query->profile;

	warn_of_losses(profile, warnings);
	warn_of_missing_time(profile, warnings);
	for (size_t i = 0; i < profile->run->event_count; i++)
		warn_of_event(profile, i, warnings);
	if (query->metrics.clock.source == CLOCK_SOURCE_NOMINAL && query->samples)
		WARN(warnings, "CPU time assumes the nominal frequency, since none was measured");
	if (profile->extent.overflowed)
		WARN(warnings, "only the first %d marks and %d pauses are taken into account",
		     PROFILE_MAX_MARKS, PROFILE_MAX_PAUSES);
	warn_of_schedule(&query->schedule, warnings);
	warn_of_tasks(query, warnings);
	warn_of_stacks(query, warnings);
	warn_of_kernel(query, warnings);
	warn_of_files(query, warnings);
	vector_for_each(note, &profile->notes.texts)
		vector_push(warnings, xstrdup(*note));
	if (!query->samples && !query->missing_weight && profile->outcome.counts.stored &&
	    !query->schedule.replayed && !query->paused_samples)
		WARN(warnings, "no sample passes the filter");
}
