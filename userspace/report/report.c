// SPDX-License-Identifier: GPL-2.0-only
#include "report/report.h"

#include "report/annotate.h"
#include "report/compare.h"
#include "report/flat.h"
#include "report/stacks.h"
#include "report/summary.h"
#include "report/tasks.h"
#include "report/threading.h"
#include "report/timeline.h"

const char *const report_kind_names[] = { "summary",	 "hotspots", "hw-events", "callstacks",
					  "top-down",	 "callers",  "timeline",  "waits",
					  "concurrency", "tasks",    "annotate",  NULL };

unsigned int report_columns(enum report_kind kind)
{
	if (kind == REPORT_CONCURRENCY)
		return COLUMNS_OF_THREADS;
	if (kind == REPORT_TASKS)
		return COLUMNS_OF_TASKS;
	return kind == REPORT_WAITS ? COLUMNS_OF_WAITS : COLUMNS_OF_SAMPLES;
}

struct error *report_write(struct profile *profile, const struct report_request *request, FILE *out)
{
	switch (request->kind) {
	case REPORT_CALLSTACKS:
	case REPORT_TOP_DOWN:
	case REPORT_CALLERS:
		return stacks_write(profile, request, out);
	case REPORT_TIMELINE:
		return timeline_write(profile, request, out);
	case REPORT_WAITS:
	case REPORT_CONCURRENCY:
		return threading_write(profile, request, out);
	case REPORT_ANNOTATE:
		return annotate_write(profile, request, out);
	case REPORT_TASKS:
		return tasks_write(profile, request, out);
	default:
		return request->baseline ? compare_write(profile, request, out) :
					   flat_write(profile, request, out);
	}
}

void report_begin(struct table *table, const struct report_request *request,
		  const struct profile *profile, const struct profile_metrics *metrics, FILE *out)
{
	table_init(table, request->format, request->csv_delimiter, out);
	table->key = "rows";
	table->has_one_line_rows = true;
	if (table->format == TABLE_TEXT) {
		summary_write_brief(profile, metrics, out);
	} else if (table->format == TABLE_JSON) {
		json_begin_object(&table->json, NULL);
		json_text(&table->json, "report", report_kind_names[request->kind]);
		summary_to_json(profile, metrics, &table->json);
	}
}

void report_finish(struct table *table, size_t hidden, const char *absence)
{
	if (table->format == TABLE_JSON) {
		json_new_line(&table->json);
		table_finish(table);
		json_count(&table->json, "row_count", table->count + hidden);
		json_end(&table->json);
	} else if (table->format == TABLE_TEXT && !table->count && !hidden) {
		fprintf(table->out, "\n%s\n", absence);
		text_table_deinit(&table->text);
	} else if (table->format == TABLE_TEXT) {
		table_finish(table);
		if (hidden)
			fprintf(table->out, "(and %s more, which -limit 0 shows)\n",
				number_grouped(hidden).text);
	}
}

static void skip_sample(void *context, const struct profile_sample *sample)
{
	(void)context;
	(void)sample;
}

struct error *report_count_samples(struct profile *profile, const struct profile_filter *filter)
{
	return profile_replay(profile, filter, skip_sample, NULL);
}
