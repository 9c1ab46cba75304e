// SPDX-License-Identifier: GPL-2.0-only
/* The summary for programs. docs/reference/reports.md lists the keys. */
#include <math.h>

#include "base/clock.h"
#include "query/warning.h"
#include "report/summary.h"

static json_t *books_to_json(const struct result_books *books)
{
	json_t *object = json_object();

	json_put(object, "taken", json_count(books->taken));
	json_put(object, "stored", json_count(books->stored));
	json_put(object, "lost", json_count(books->lost));
	json_put(object, "filtered", json_count(books->filtered));
	return object;
}

static json_t *date_to_json(uint64_t date)
{
	time_t seconds = (time_t)(date / SECOND);
	struct tm parts;
	char text[32];

	if (!date || !gmtime_r(&seconds, &parts) || !strftime(text, sizeof(text), "%FT%TZ", &parts))
		return json_null();
	return json_text(text);
}

static json_t *machine_to_json(const struct result_run *run)
{
	json_t *object = json_object();

	json_put(object, "host", json_text(run->host));
	json_put(object, "kernel", json_text(run->kernel));
	json_put(object, "processor", json_text(run->processor));
	json_put(object, "hypervisor", json_text(run->hypervisor));
	json_put(object, "cpus", json_count(run->cpu_count));
	json_put(object, "nominal_frequency", json_count(run->nominal_frequency));
	return object;
}

static void add_run(const struct profile *profile, json_t *object)
{
	const struct result_run *run = profile->run;

	json_put(object, "result", json_text(profile->reader.path));
	json_put(object, "tool_version", json_text(run->tool_version));
	json_put(object, "analysis", json_text(run->analysis));
	json_put(object, "target", json_text(run->target));
	json_put(object, "sampler", json_text(run->sampler));
	json_put(object, "sampler_reason", json_text(run->sampler_reason));
	json_put(object, "emulated", json_boolean(run->emulated));
	json_put(object, "machine", machine_to_json(run));
	json_put(object, "started", date_to_json(profile->span.start_date));
	summary_add_times(profile, object);
}

static void add_outcome(const struct profile *profile, json_t *object)
{
	const struct result_books *books = &profile->outcome.books;

	json_put(object, "complete", json_boolean(profile_is_complete(profile)));
	json_put(object, "end_reason", json_text(profile->end_reason));
	json_put(object, "samples", books_to_json(books));
	json_put(object, "throttled", json_count(books->throttled));
	json_put(object, "sideband_lost", json_count(books->sideband_lost));
	json_put(object, "selected_samples", json_count(profile->samples));
	json_put(object, "idle_samples", json_count(profile->idle_samples));
	json_put(object, "named_samples", json_count(profile->named_samples));
	json_put(object, "named_percent",
		 json_figure(profile_percent(profile->named_samples, profile->samples)));
	json_put(object, "stacks", summary_stacks_to_json(profile));
}

static void add_metrics(const struct profile *profile, const struct profile_metrics *metrics,
			json_t *object)
{
	static const char *const sources[] = {
		[CLOCK_SOURCE_TIMER] = "timer",
		[CLOCK_SOURCE_MEASURED] = "measured-frequency",
		[CLOCK_SOURCE_NOMINAL] = "nominal-frequency",
	};
	uint64_t frequency = profile_measured_frequency(profile);

	json_put(object, "cpu_time",
		 json_figure(profile_seconds(&metrics->clock, profile->totals)));
	json_put(object, "not_sampled_time",
		 json_figure(profile_cost_seconds(
			 metrics, &(struct profile_cost){ .ticks = profile->missing_weight })));
	json_put(object, "cpu_use", json_figure(summary_cpu_use(profile, &metrics->clock)));
	json_put(object, "cpu_time_source", json_text(sources[metrics->clock.source]));
	json_put(object, "frequency", frequency ? json_count(frequency) : json_null());
	for (size_t i = 0; i < metrics->ratio_count; i++)
		json_put(object, metrics->ratios[i].key,
			 json_figure(profile_ratio(&metrics->ratios[i], profile->totals)));
}

static json_t *event_to_json(const struct profile *profile, size_t index)
{
	const struct result_event *event = &profile->run->events[index];
	bool counted = profile_is_counted(profile, index);
	json_t *object = json_object();

	json_put(object, "name", json_text(event->name));
	json_put(object, "role", json_text(event->role));
	json_put(object, "period", json_count(event->period));
	json_put(object, "counted", json_boolean(counted));
	json_put(object, "estimated", json_boolean(counted && profile->events[index].estimated));
	json_put(object, "samples", json_count(profile->totals[index].samples));
	json_put(object, "total",
		 counted ? json_count(profile->totals[index].events) : json_null());
	return object;
}

static json_t *known_text(const char *text)
{
	return json_text(*text ? text : NULL);
}

static json_t *container_to_json(const struct profile_container *container)
{
	json_t *object = json_object();

	json_put(object, "container", json_text(container->label));
	json_put(object, "name", known_text(container->facts.container_name));
	json_put(object, "id", known_text(container->facts.container_id));
	json_put(object, "image", known_text(container->facts.image));
	json_put(object, "pod", known_text(container->facts.pod));
	json_put(object, "runtime", known_text(container->facts.runtime));
	json_put(object, "cgroup", known_text(container->facts.path));
	json_put(object, "samples", json_count(container->samples));
	return object;
}

static int compare_containers(const void *first, const void *second)
{
	const struct profile_container *a = *(void *const *)first, *b = *(void *const *)second;

	if (a->samples != b->samples)
		return a->samples > b->samples ? -1 : 1;
	return strcmp(a->label, b->label);
}

static json_t *containers_to_json(const struct profile_containers *containers)
{
	size_t count = containers->list.count;
	AUTO_FREE const struct profile_container **sorted = xmemdup(containers->list.items,
								    count * sizeof(void *));
	json_t *array = json_array();

	qsort(sorted, count, sizeof(void *), compare_containers);
	for (size_t i = 0; i < count && sorted[i]->samples; i++)
		json_array_append_new(array, container_to_json(sorted[i]));
	return array;
}

static json_t *module_to_json(const struct profile_module *module)
{
	json_t *object = json_object();

	json_put(object, "module", json_text(module->name));
	json_put(object, "path", json_text(module->path));
	json_put(object, "build_id", known_text(module->build_id));
	json_put(object, "debug_link", known_text(module->debug_link));
	json_put(object, "samples", json_count(module->samples));
	json_put(object, "unnamed_samples", json_count(module->samples - module->named_samples));
	json_put(object, "reason", json_text(module->problem));
	return object;
}

static json_t *unnamed_to_json(const struct profile *profile)
{
	struct unnamed_modules modules = {};
	json_t *array = json_array();

	summary_list_unnamed(profile, &modules);
	vector_for_each(module, &modules)
		json_array_append_new(array, module_to_json(*module));
	vector_deinit(&modules);
	return array;
}

static json_t *texts_to_json(const struct strings *texts)
{
	json_t *array = json_array();

	vector_for_each(text, texts)
		json_array_append_new(array, json_text(*text));
	return array;
}

void summary_to_json(const struct profile *profile, const struct profile_metrics *metrics,
		     json_t *object)
{
	CLEANUP(strings_deinit) struct strings warnings = {};
	json_t *events = json_array();

	add_run(profile, object);
	add_outcome(profile, object);
	add_metrics(profile, metrics, object);
	for (size_t i = 0; i < profile->run->event_count; i++)
		json_array_append_new(events, event_to_json(profile, i));
	json_put(object, "events", events);
	json_put(object, "containers", containers_to_json(&profile->containers));
	json_put(object, "quotas", summary_quotas_to_json(profile));
	json_put(object, "unnamed_modules", unnamed_to_json(profile));
	json_put(object, "notes", texts_to_json(&profile->notes.texts));
	profile_list_warnings(profile, &warnings);
	json_put(object, "warnings", texts_to_json(&warnings));
}
