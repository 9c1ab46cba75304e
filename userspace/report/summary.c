// SPDX-License-Identifier: GPL-2.0-only
#include "report/summary.h"

#include <math.h>

#include "output/number.h"
#include "output/table.h"
#include "query/warning.h"

#define MAX_UNNAMED_SHOWN 5

static uint64_t unnamed_samples(const struct profile_module_totals *totals)
{
	return totals->samples - totals->named_samples;
}

static int compare_unnamed(const void *first, const void *second)
{
	const struct profile_module_totals *a = first, *b = second;

	return ORDER(unnamed_samples(b), unnamed_samples(a)) ?:
		       strcmp(a->module->name, b->module->name);
}

void summary_list_unnamed(const struct profile_query *query, struct unnamed_modules *modules)
{
	vector_for_each(totals, &query->modules)
		if (unnamed_samples(totals))
			vector_push(modules, *totals);
	vector_sort(modules, compare_unnamed);
}

void summary_write_heading(const struct profile_query *query, FILE *out)
{
	AUTO_FREE char *sampler = profile_describe_sampler(query->profile);

	text_write_field(out, "Result", "%s", query->profile->reader.path);
	text_write_field(out, "Sampler", "%s", sampler);
	summary_write_range(query, out);
}

static void write_machine(const struct result_run *run, FILE *out)
{
	text_write_field(out, "Host", "%s, Linux %s", run->host, run->kernel);
	text_write_field(out, "Processor", "%s, %u CPU%s%s%s", run->processor, run->cpu_count,
			 run->cpu_count == 1 ? "" : "s", *run->hypervisor ? ", under " : "",
			 run->hypervisor);
}

struct number summary_share(uint64_t part, uint64_t whole)
{
	return number_fixed(floor(1000 * (double)part / (double)whole) / 10, 1);
}

static void write_samples(const struct profile_query *query, FILE *out)
{
	const struct result_counts *counts = &query->profile->outcome.counts;

	text_write_field(out, "Samples", "%s taken = %s stored + %s lost + %s filtered",
			 number_grouped(counts->taken).text, number_grouped(counts->stored).text,
			 number_grouped(counts->lost).text, number_grouped(counts->filtered).text);
	if (query->samples != counts->stored)
		text_write_field(out, "Selected", "%s samples pass the filter",
				 number_grouped(query->samples).text);
	if (query->samples)
		text_write_field(out, "Named", "%s%% of samples",
				 summary_share(query->named_samples, query->samples).text);
	summary_write_whole_stacks(query, out);
	if (query->idle_samples)
		text_write_field(out, "Idle", "%s%% of samples",
				 summary_share(query->idle_samples, query->samples).text);
}

void summary_write_run(const struct profile_query *query, FILE *out)
{
	const struct profile *profile = query->profile;

	if (profile->run->event_count) {
		text_write_field(out, "Analysis", "%s", profile->run->analysis);
		text_write_field(out, "Target", "%s", profile->run->target);
		write_machine(profile->run, out);
		summary_write_elapsed(query, out);
	}
	text_write_field(out, "Ended", "%s", profile->end_reason ?: "not recorded");
	write_samples(query, out);
	summary_write_quotas(query, out);
}

static void write_cpu_time(const struct profile_query *query, FILE *out)
{
	const struct profile_clock *clock = &query->metrics.clock;
	const char *mark = clock->estimated ? "~" : "";
	struct number seconds = number_fixed(
		profile_seconds(&query->metrics, query->totals[clock->event].weight), 3);

	if (clock->source == CLOCK_SOURCE_TIMER)
		text_write_field(out, "CPU Time", "%s%s s", mark, seconds.text);
	else
		text_write_field(out, "CPU Time", "%s%s s (%s at the %s %s GHz)", mark,
				 seconds.text, query->profile->run->events[clock->event].name,
				 clock->source == CLOCK_SOURCE_NOMINAL ? "nominal" : "measured",
				 number_fixed((double)clock->frequency / 1e9, 2).text);
}

void summary_write_totals(const struct profile_query *query, FILE *out)
{
	double use = summary_cpu_use(query);

	if (query->metrics.clock.source != CLOCK_SOURCE_NONE)
		write_cpu_time(query, out);
	if (!isnan(use))
		text_write_field(out, "CPU Use", "%s%s%% of one CPU",
				 query->metrics.clock.estimated ? "~" : "",
				 number_fixed(use, 1).text);
	for (size_t i = 0; i < query->metrics.ratio_count; i++) {
		const struct profile_ratio *ratio = &query->metrics.ratios[i];
		double value = profile_ratio(ratio, query->totals);

		if (!isnan(value))
			text_write_field(out, ratio->title, "%s%s%s", ratio->estimated ? "~" : "",
					 number_fixed(value, 3).text,
					 ratio->is_percentage ? "%" : "");
	}
}

static void write_event(const struct profile_query *query, size_t event, struct table *table)
{
	const struct profile *profile = query->profile;
	const struct profile_count *total = &query->totals[event];

	table_text(table, "Event", profile->run->events[event].name);
	if (profile_is_counted(profile, event)) {
		table_events(table, "Total", total->events, profile->events[event].estimated);
		table_count(table, "Samples", total->samples);
	} else {
		table_print_right(table, "Total", "not counted");
		table_print_right(table, "Samples", "-");
	}
	table_count(table, "Period", profile->run->events[event].period);
	table_end_row(table);
}

void summary_write_events(const struct profile_query *query, FILE *out)
{
	struct table table = { out };

	if (!query->profile->run->event_count)
		return;
	write_event(query, 0, &table);
	for (size_t i = 0; i < query->profile->run->event_count; i++)
		write_event(query, i, &table);
	table_finish(&table);
}

void summary_write_unnamed(const struct profile_query *query, FILE *out)
{
	AUTO_FREE struct unnamed_modules modules = {};

	summary_list_unnamed(query, &modules);
	if (modules.count)
		fputc('\n', out);
	for (size_t i = 0; i < MIN(modules.count, MAX_UNNAMED_SHOWN); i++) {
		const struct profile_module *module = modules.items[i].module;
		double percent = profile_percent(unnamed_samples(&modules.items[i]),
						 query->samples);

		text_write_field(out, i ? "" : "Unnamed", "%s%% in %s: %s",
				 number_fixed(percent, 2).text, module->name, module->problem);
	}
	if (modules.count > MAX_UNNAMED_SHOWN)
		text_write_field(out, "", "(and %zu more, which -format json lists)",
				 modules.count - MAX_UNNAMED_SHOWN);
}

void summary_write_warnings(const struct profile_query *query, FILE *out)
{
	CLEANUP(strings_deinit) struct strings warnings = {};

	profile_list_warnings(query, &warnings);
	vector_for_each(warning, &warnings)
		text_write_field(out, "Warning", "%s", *warning);
}

void summary_write_brief(const struct profile_query *query, FILE *out)
{
	summary_write_heading(query, out);
	summary_write_totals(query, out);
	summary_write_warnings(query, out);
}
