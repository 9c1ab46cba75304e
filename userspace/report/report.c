// SPDX-License-Identifier: GPL-2.0-only
#include "report/report.h"

#include "report/summary.h"

extern const struct report_kind report_summary, report_hotspots, report_hw_events,
	report_callstacks, report_top_down, report_callers, report_timeline, report_waits,
	report_concurrency, report_tasks, report_annotate;

const struct report_kind *const report_kinds[] = {
	&report_summary,     &report_hotspots, &report_hw_events, &report_callstacks,
	&report_top_down,    &report_callers,  &report_timeline,  &report_waits,
	&report_concurrency, &report_tasks,    &report_annotate,  NULL,
};

void report_begin(struct table *table, const struct report_request *request,
		  const struct profile_query *query, FILE *out)
{
	table_init(table, request->format, request->csv_delimiter, out);
	table->key = "rows";
	table->has_one_line_rows = true;
	if (table->format == TABLE_TEXT) {
		summary_write_brief(query, out);
	} else if (table->format == TABLE_JSON) {
		json_begin_object(&table->json, NULL);
		json_text(&table->json, "report", request->kind->name);
		summary_to_json(query, &table->json);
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
