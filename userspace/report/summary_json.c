// SPDX-License-Identifier: GPL-2.0-only
/* The summary as JSON. docs/reference/formats.md lists the keys. */
#include <math.h>

#include "base/clock.h"
#include "query/warning.h"
#include "report/summary.h"

/* The result has an empty text for what is unknown, and JSON has null. */
static void put_known(struct json *json, const char *key, const char *text)
{
	json_text(json, key, *text ? text : NULL);
}

static void counts_to_json(const struct result_counts *counts, struct json *json)
{
	json_begin_object(json, "samples");
	json_count(json, "taken", counts->taken);
	json_count(json, "stored", counts->stored);
	json_count(json, "lost", counts->lost);
	json_count(json, "filtered", counts->filtered);
	json_end(json);
}

static void machine_to_json(const struct result_run *run, struct json *json)
{
	json_begin_object(json, "machine");
	json_text(json, "host", run->host);
	json_text(json, "kernel", run->kernel);
	json_text(json, "processor", run->processor);
	json_text(json, "hypervisor", run->hypervisor);
	json_count(json, "cpus", run->cpu_count);
	json_count(json, "nominal_frequency", run->nominal_frequency);
	json_end(json);
}

static void add_run(const struct profile_query *query, struct json *json)
{
	const struct profile *profile = query->profile;
	const struct result_run *run = profile->run;

	json_text(json, "result", profile->reader.path);
	json_text(json, "tool_version", run->tool_version);
	json_text(json, "analysis", run->analysis);
	json_text(json, "target", run->target);
	json_text(json, "sampler", run->sampler);
	json_text(json, "sampler_reason", run->sampler_reason);
	json_flag(json, "emulated", run->emulated);
	machine_to_json(run, json);
	put_known(json, "started",
		  profile->extent.start_date ?
			  number_date(profile->extent.start_date / SECOND).text :
			  "");
	summary_times_to_json(query, json);
}

static void add_outcome(const struct profile_query *query, struct json *json)
{
	const struct result_counts *counts = &query->profile->outcome.counts;

	json_flag(json, "complete", profile_is_complete(query->profile));
	json_text(json, "end_reason", query->profile->end_reason);
	counts_to_json(counts, json);
	json_count(json, "throttled", counts->throttled);
	json_count(json, "sideband_lost", counts->sideband_lost);
	json_count(json, "selected_samples", query->samples);
	json_count(json, "idle_samples", query->idle_samples);
	json_count(json, "named_samples", query->named_samples);
	json_figure(json, "named_percent", profile_percent(query->named_samples, query->samples));
	summary_stacks_to_json(query, json);
}

static void add_metrics(const struct profile_query *query, struct json *json)
{
	static const char *const sources[] = {
		[CLOCK_SOURCE_TIMER] = "timer",
		[CLOCK_SOURCE_MEASURED] = "measured-frequency",
		[CLOCK_SOURCE_NOMINAL] = "nominal-frequency",
	};
	uint64_t frequency = profile_measured_frequency(query->profile);

	json_figure(json, "cpu_time",
		    profile_seconds(&query->metrics,
				    query->totals[query->metrics.clock.event].weight));
	json_figure(json, "not_sampled_time",
		    profile_seconds(&query->metrics, query->missing_weight));
	json_figure(json, "cpu_use", summary_cpu_use(query));
	json_text(json, "cpu_time_source", sources[query->metrics.clock.source]);
	json_count(json, "frequency", frequency ?: JSON_NO_COUNT);
	for (size_t i = 0; i < query->metrics.ratio_count; i++)
		json_figure(json, query->metrics.ratios[i].key,
			    profile_ratio(&query->metrics.ratios[i], query->totals));
}

static void event_to_json(const struct profile_query *query, size_t index, struct json *json)
{
	const struct result_event *event = &query->profile->run->events[index];
	bool counted = profile_is_counted(query->profile, index);

	json_begin_object(json, NULL);
	json_text(json, "name", event->name);
	json_text(json, "role", event->role);
	json_count(json, "period", event->period);
	json_flag(json, "counted", counted);
	json_flag(json, "estimated", counted && query->profile->events[index].estimated);
	json_count(json, "samples", query->totals[index].samples);
	json_count(json, "total", counted ? query->totals[index].events : JSON_NO_COUNT);
	json_end(json);
}

static void container_to_json(const struct profile_container_totals *totals, struct json *json)
{
	const struct profile_container *container = totals->container;

	json_begin_object(json, NULL);
	json_text(json, "container", container->label);
	put_known(json, "name", container->facts.container_name);
	put_known(json, "id", container->facts.container_id);
	put_known(json, "image", container->facts.image);
	put_known(json, "pod", container->facts.pod);
	put_known(json, "runtime", container->facts.runtime);
	put_known(json, "cgroup", container->facts.path);
	json_count(json, "samples", totals->samples);
	json_end(json);
}

static int compare_containers(const void *first, const void *second)
{
	const struct profile_container_totals *a = first, *b = second;

	return ORDER(b->samples, a->samples) ?: strcmp(a->container->label, b->container->label);
}

static void containers_to_json(const struct profile_query *query, struct json *json)
{
	size_t count = query->containers.count;
	AUTO_FREE struct profile_container_totals *sorted = xmemdup(query->containers.items,
								    count * sizeof(*sorted));

	qsort(sorted, count, sizeof(*sorted), compare_containers);
	json_begin_array(json, "containers");
	for (size_t i = 0; i < count && sorted[i].samples; i++)
		container_to_json(&sorted[i], json);
	json_end(json);
}

static void module_to_json(const struct profile_module_totals *totals, struct json *json)
{
	const struct profile_module *module = totals->module;

	json_begin_object(json, NULL);
	json_text(json, "module", module->name);
	json_text(json, "path", module->path);
	put_known(json, "build_id", module->build_id);
	put_known(json, "debug_link", module->debug_link);
	json_count(json, "samples", totals->samples);
	json_count(json, "unnamed_samples", totals->samples - totals->named_samples);
	json_text(json, "reason", module->problem);
	json_end(json);
}

static void unnamed_to_json(const struct profile_query *query, struct json *json)
{
	AUTO_FREE struct unnamed_modules modules = {};

	summary_list_unnamed(query, &modules);
	json_begin_array(json, "unnamed_modules");
	vector_for_each(totals, &modules)
		module_to_json(totals, json);
	json_end(json);
}

void summary_to_json(const struct profile_query *query, struct json *json)
{
	CLEANUP(strings_deinit) struct strings warnings = {};

	add_run(query, json);
	add_outcome(query, json);
	add_metrics(query, json);
	json_begin_array(json, "events");
	for (size_t i = 0; i < query->profile->run->event_count; i++)
		event_to_json(query, i, json);
	json_end(json);
	containers_to_json(query, json);
	summary_quotas_to_json(query, json);
	unnamed_to_json(query, json);
	json_texts(json, "notes", &query->profile->notes.texts);
	profile_list_warnings(query, &warnings);
	json_texts(json, "warnings", &warnings);
}
