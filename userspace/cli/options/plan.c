// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options/plan.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/options/knobs.h"
#include "cli/options/plan_control.h"
#include "cli/options/values.h"

#define MAX_PID (1 << 22)

static const struct analysis {
	const char *name;
	const char *code;
	const char *events;
	bool timer_will_do;
	enum switch_detail switches;
} analyses[] = {
	{ "hotspots", "hs", "cycles", true },
	{ "advanced-hotspots", "ah", "cycles,instructions", false },
	{ "locksandwaits", "lw", "cycles", true, SWITCHES_WITH_STACKS },
	{ "concurrency", "cc", "cycles", true, SWITCHES_PLAIN },
	{ "threading", "tr", "cycles", true, SWITCHES_WITH_STACKS },
}, custom = { "custom", "runsa", NULL, false };

static struct error *find_analysis(const struct options *options, const struct knobs *knobs,
				   const struct analysis **found)
{
	const char *name = option_value(options, OPTION_COLLECT);
	const char *collector = option_value(options, OPTION_COLLECT_WITH);

	if (collector && strcasecmp(collector, "runsa") != 0)
		return error_remedy(error_usage("there is no collector '%s'", collector),
				    "write -collect-with runsa, or -collect hotspots");
	if (name && (collector || knobs->events.count))
		return error_remedy(error_usage("-collect %s has events of its own", name),
				    "leave out -collect to choose the events yourself");
	*found = knobs->events.count ? &custom : &analyses[collector ? 1 : 0];
	if (!name)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(analyses); i++) {
		*found = &analyses[i];
		if (!strcasecmp(name, analyses[i].name) || !strcasecmp(name, analyses[i].code))
			return NULL;
	}
	return error_remedy(error_usage("this version of runsa has no analysis type '%s'", name),
			    "use hotspots, advanced-hotspots, locksandwaits, concurrency or "
			    "threading, or choose events with -e");
}

static struct error *read_events(struct sampler_preference *preference,
				 const struct analysis *analysis, const struct knobs *knobs)
{
	struct error *error = NULL;

	vector_for_each(text, &knobs->events)
		error = error ?: events_parse(&preference->hardware, *text, knobs->interval);
	if (!error && knobs->events.count && preference->hardware.items[0].clock) {
		preference->clock = preference->hardware;
		preference->hardware.count = 0;
	}
	if (analysis->events && (knobs->mode != MODE_TIMER || !analysis->timer_will_do))
		error = events_parse(&preference->hardware, analysis->events, knobs->interval);
	if (analysis->timer_will_do && knobs->mode != MODE_COUNTERS) {
		/* A processor whose cycles runsa cannot name still has a timer. */
		error_destroy(error);
		error = events_parse(&preference->clock, EVENT_CLOCK, knobs->interval);
	}
	if (error || knobs->mode == MODE_BEST ||
	    (knobs->mode == MODE_TIMER ? preference->clock.count : preference->hardware.count))
		return error;
	return error_remedy(error_usage("the sampling mode does not suit the events"),
			    "leave out the knob, or use it with -collect hotspots");
}

static struct error *read_pids(struct collection_plan *plan, const struct options *options)
{
	CLEANUP(strings_deinit) struct strings words = {};

	vector_for_each(text, &options->values[OPTION_PID])
		text_split(*text, ", \t\r\n", &words);
	if (options->values[OPTION_PID].count && !words.count)
		vector_push(&words, xstrdup(""));
	vector_for_each(word, &words) {
		uint64_t pid;
		struct error *error = value_whole("-pid", *word, 1, MAX_PID, &pid);

		if (error)
			return error_remedy(error,
					    "give a process id, such as $(pgrep NAME) prints");
		vector_push(&plan->pids, (pid_t)pid);
	}
	return NULL;
}

static void read_containers(struct collection_plan *plan, const struct options *options)
{
	static const enum option sources[] = { [SELECT_CONTAINER] = OPTION_CONTAINER,
					       [SELECT_POD] = OPTION_POD,
					       [SELECT_CGROUP] = OPTION_CGROUP };

	for (size_t selector = 0; selector < ARRAY_SIZE(sources); selector++) {
		vector_for_each(text, &options->values[sources[selector]])
			vector_push(&plan->containers,
				    (struct container_choice){ selector, *text });
	}
}

static struct error *read_ring_size(struct collection_plan *plan, const char *text)
{
	uint64_t size = 0;
	struct error *error = text ? value_size("-buffer-size", text, &size) : NULL;

	if (!text || error)
		return error;
	if (size < SAMPDRV_MIN_RING_SIZE || size > SAMPDRV_MAX_RING_SIZE)
		return error_remedy(error_usage("-buffer-size cannot be '%s'", text),
				    "give from %u to %u KB", SAMPDRV_MIN_RING_SIZE >> 10,
				    SAMPDRV_MAX_RING_SIZE >> 10);
	for (plan->ring_size = SAMPDRV_MIN_RING_SIZE; plan->ring_size < size;)
		plan->ring_size *= 2;
	return NULL;
}

static struct error *read_settings(struct collection_plan *plan, const struct options *options)
{
	const char *sampler = option_value(options, OPTION_SAMPLER);
	const char *duration = option_value(options, OPTION_DURATION);
	struct error *error = NULL;

	if (sampler && !sampler_find(sampler, &plan->preference.kind))
		return error_remedy(error_usage("there is no sampler '%s'", sampler),
				    "use auto, pmu, shared, timer or driverless");
	if (plan->working_directory && !plan->command)
		return error_remedy(error_usage("-app-working-dir is given without a command"),
				    "give the command after --");
	if (plan->keeps_arguments && !plan->command)
		return error_remedy(error_usage("-keep-arguments is given without a command"),
				    "give the command after --; attached processes' arguments "
				    "are never stored");
	if (duration && strcasecmp(duration, "unlimited") != 0)
		error = value_time("-duration", duration, SECOND, &plan->duration);
	return error ?: read_ring_size(plan, option_value(options, OPTION_BUFFER_SIZE));
}

static struct error *check_children(const struct collection_plan *plan)
{
	bool has_processes = plan->pids.count || plan->process_names.count || plan->command;

	if (!plan->without_children || (has_processes && !plan->whole_system))
		return NULL;
	return error_remedy(error_usage("-no-follow-child is about the processes that are named"),
			    "use it with -pid, -target-process or a command, and without -a");
}

/* A thread that moved to a CPU outside the mask would seem to wait all the while. */
static struct error *plan_switches(struct collection_plan *plan, const struct analysis *analysis)
{
	plan->switches = plan->stacks ? analysis->switches :
					MIN(analysis->switches, SWITCHES_PLAIN);
	if (!plan->switches || !plan->cpus.limited)
		return NULL;
	return error_remedy(error_usage("-collect %s cannot be used with -cpu-mask",
					analysis->name),
			    "leave out -cpu-mask: threads must be followed on every CPU");
}

struct error *plan_init(struct collection_plan *plan, const struct options *options)
{
	CLEANUP(knobs_deinit) struct knobs knobs = {};
	const struct analysis *analysis = &custom;
	struct error *error;

	*plan = (struct collection_plan){
		.result_pattern = option_value(options, OPTION_RESULT) ?: PLAN_DEFAULT_RESULT,
		.command = options->command,
		.keeps_arguments = option_value(options, OPTION_KEEP_ARGUMENTS),
		.working_directory = option_value(options, OPTION_APP_WORKING_DIR),
		.without_children = option_value(options, OPTION_NO_FOLLOW_CHILD),
		.whole_system = option_value(options, OPTION_ANALYZE_SYSTEM),
	};
	error = knobs_read(&knobs, options) ?: find_analysis(options, &knobs, &analysis);
	if (error)
		return error;
	read_containers(plan, options);
	vector_for_each(name, &options->values[OPTION_PROCESS])
		vector_push(&plan->process_names, *name);
	plan->analysis = analysis->name;
	plan->analysis_code = analysis->code;
	error = read_settings(plan, options) ?: read_pids(plan, options);
	error = error ?: check_children(plan);
	error = error ?: plan_read_control(plan, options);
	plan->stacks = knobs.stacks != STACKS_OFF;
	plan->jit_attach = option_value(options, OPTION_JIT_ATTACH);
	plan->table_memory = knobs.table_memory;
	error = error ?: plan_switches(plan, analysis);
	return error ?: read_events(&plan->preference, analysis, &knobs);
}

struct error *plan_analysis_code(const struct options *options, const char **code)
{
	CLEANUP(knobs_deinit) struct knobs knobs = {};
	const struct analysis *analysis = &custom;
	struct error *error = knobs_read(&knobs, options) ?:
							    find_analysis(options, &knobs, &analysis);

	*code = analysis->code;
	return error;
}

void plan_deinit(struct collection_plan *plan)
{
	events_deinit(&plan->preference.hardware);
	events_deinit(&plan->preference.clock);
	vector_deinit(&plan->pids);
	vector_deinit(&plan->process_names);
	vector_deinit(&plan->containers);
}
