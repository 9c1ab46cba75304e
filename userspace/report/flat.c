// SPDX-License-Identifier: GPL-2.0-only
/* The reports that need no call stacks: summary, hotspots and hw-events. */
#include "base/text.h"
#include "query/tally.h"
#include "report/cells.h"
#include "report/summary.h"
#include "report/threading.h"

#define SUMMARY_ROWS 10
#define SUMMARY_OVERVIEW_ROWS 5

extern const struct report_kind report_summary, report_hotspots, report_hw_events;

/* A column of these groupings is dropped if it turns out not to tell the rows apart. */
static const struct profile_grouping by_function = {
	{ COLUMN_CONTAINER, COLUMN_FUNCTION, COLUMN_MODULE }, 3
};
static const struct profile_grouping by_container = {
	{ COLUMN_CONTAINER, COLUMN_POD, COLUMN_IMAGE }, 3
};
static const struct profile_grouping by_process = {
	{ COLUMN_CONTAINER, COLUMN_PID, COLUMN_INNER_PID, COLUMN_PROCESS }, 4
};

struct report {
	const struct report_request *request;
	const struct profile_query *query;
	struct profile_tally tally;
	struct profile_tally containers;
	struct profile_tally processes;
	bool has_inner_pids; /* some process has another pid within its container */
	bool has_pods;
	bool has_images;
	size_t limit;
	bool is_repeated[RESULT_MAX_EVENTS]; /* a later event has the same name */
	struct threading threading;
};

static bool shows_overview(const struct report_request *request)
{
	return request->kind == &report_summary && request->format == TABLE_TEXT &&
	       !request->grouping.count;
}

static void add_sample(void *context, const struct profile_sample *sample)
{
	const struct profile_thread *thread = sample->thread;
	struct report *report = context;

	profile_tally_add(&report->tally, sample);
	if (!shows_overview(report->request))
		return;
	profile_tally_add(&report->containers, sample);
	profile_tally_add(&report->processes, sample);
	report->has_inner_pids |= thread->inner_pid && thread->inner_pid != thread->pid;
	report->has_pods |= *thread->container->facts.pod != '\0';
	report->has_images |= *thread->container->facts.image != '\0';
}

static void put_cost(const struct report *report, struct table *table,
		     const struct profile_count *counts)
{
	const struct profile_query *query = report->query;
	const struct profile_clock *clock = &query->metrics.clock;
	size_t lead = query->metrics.lead;

	table_count(table, "Samples",
		    profile_is_counted(query->profile, lead) ? counts[lead].samples : TABLE_NONE);
	if (table->format != TABLE_TEXT || clock->source != CLOCK_SOURCE_NONE)
		table_seconds(table, "CPU Time",
			      profile_seconds(&query->metrics, counts[clock->event].weight),
			      clock->estimated);
	table_percent(table, "Percent",
		      profile_percent(counts[lead].weight, query->totals[lead].weight),
		      query->metrics.lead_is_estimated);
}

/* In JSON they are an object at the row's end, whose keys are the events' exact names. */
static void put_events(const struct report *report, struct table *table,
		       const struct profile_count *counts)
{
	const struct profile *profile = report->query->profile;

	if (table->format == TABLE_JSON)
		json_begin_object(&table->json, "events");
	for (size_t i = 0; i < profile->run->event_count; i++) {
		const char *name = profile->run->events[i].name;
		uint64_t count = profile_is_counted(profile, i) ? counts[i].events : TABLE_NONE;

		if (table->format != TABLE_JSON)
			table_events(table, name, count, profile->events[i].estimated);
		else if (!report->is_repeated[i])
			json_count(&table->json, name, count);
	}
}

/* Only hw-events has the miss rates. */
static void put_ratios(const struct report *report, struct table *table,
		       const struct profile_count *counts)
{
	for (size_t i = 0; i < report->query->metrics.ratio_count; i++) {
		const struct profile_ratio *ratio = &report->query->metrics.ratios[i];

		if (report->request->kind == &report_hw_events || !ratio->is_percentage)
			table_fixed(
				table, ratio->title, profile_ratio(ratio, counts), ratio->estimated,
				(struct table_precision){ ratio->is_percentage ? "%" : "", 2, 4 });
	}
}

static void write_row(const struct report *report, struct table *table,
		      const struct profile_grouping *grouping, const struct profile_value *values,
		      const struct profile_count *counts)
{
	const unsigned int file = 1U << COLUMN_SOURCE_FILE;

	if (table->format == TABLE_TEXT) {
		(report->request->kind == &report_hw_events ? put_events : put_cost)(report, table,
										     counts);
		put_ratios(report, table, counts);
		cells_groups(table, grouping, values, ~CELLS_LONG_COLUMNS);
		cells_groups(table, grouping, values, file);
		cells_groups(table, grouping, values, CELLS_LONG_COLUMNS & ~file);
	} else {
		cells_groups(table, grouping, values, CELLS_ALL_COLUMNS);
		put_cost(report, table, counts);
		if (table->format == TABLE_CSV)
			put_events(report, table, counts);
		put_ratios(report, table, counts);
		if (table->format == TABLE_JSON && table->has_titles)
			put_events(report, table, counts);
	}
	table_end_row(table);
}

static void write_table(const struct report *report, struct table *table,
			const struct profile_tally *tally, size_t limit)
{
	write_row(report, table, &tally->grouping, NULL, report->query->totals);
	for (size_t i = 0; i < MIN(tally->rows.count, limit); i++)
		write_row(report, table, &tally->grouping, tally->rows.items[i].values,
			  tally->rows.items[i].counts);
	table_finish(table);
}

static void write_text_table(const struct report *report, const struct profile_tally *tally,
			     size_t limit, FILE *out)
{
	struct table table = { out, .placeholder = "-",
			       .text.clipped = report->request->kind == &report_summary };

	if (tally->rows.count)
		write_table(report, &table, tally, limit);
	else
		fputs("\n" REPORT_NO_SAMPLES "\n", out);
	if (tally->rows.count > limit)
		fprintf(out, "(and %s more)\n", number_grouped(tally->rows.count - limit).text);
}

static void write_overview(const struct report *report, FILE *out)
{
	if (report->containers.rows.count && profile_query_has_containers(report->query))
		write_text_table(report, &report->containers, SUMMARY_OVERVIEW_ROWS, out);
	if (report->processes.rows.count > 1 || report->has_inner_pids)
		write_text_table(report, &report->processes, SUMMARY_OVERVIEW_ROWS, out);
}

static void write_text(const struct report *report, FILE *out)
{
	const struct report_kind *kind = report->request->kind;

	summary_write_heading(report->query, out);
	if (kind == &report_summary)
		summary_write_run(report->query, out);
	summary_write_totals(report->query, out);
	summary_write_warnings(report->query, out);
	if (kind != &report_hotspots)
		summary_write_events(report->query, out);
	write_overview(report, out);
	write_text_table(report, &report->tally, report->limit, out);
	if (kind != &report_summary)
		return;
	threading_write_summary(&report->threading, out);
	if (report->query->profile->track.any)
		fputs("\nThe result holds ITT tasks: see -report tasks, and -group-by task.\n",
		      out);
	summary_write_marks(report->query, out);
	summary_write_broken_stacks(report->query, out);
	summary_write_unnamed(report->query, out);
}

/* The summary's CSV is its JSON with a row for each value. */
static void write_data(const struct report *report, FILE *out)
{
	const struct report_request *request = report->request;
	struct table table;

	table_init(&table, request->format, request->csv_delimiter, out);
	if (request->format == TABLE_CSV && request->kind == &report_summary) {
		csv_write_text(&table.csv, "Metric");
		csv_write_text(&table.csv, "Value");
		csv_end_row(&table.csv);
		table.format = TABLE_JSON;
		table.json.csv = &table.csv;
	}
	if (table.format == TABLE_JSON) {
		table.key = "rows";
		json_begin_object(&table.json, NULL);
		json_text(&table.json, "report", request->kind->name);
		summary_to_json(report->query, &table.json);
		threading_to_json(&report->threading, &table.json);
		json_count(&table.json, "row_count", report->tally.rows.count);
	}
	write_table(report, &table, &report->tally, report->limit);
	if (table.format == TABLE_JSON)
		json_end(&table.json);
}

/* An object in JSON may have a key only once, but a damaged result may repeat an event's name. */
static void find_repeated_events(struct report *report)
{
	const struct result_run *run = report->query->profile->run;

	for (size_t i = 0; i < run->event_count; i++) {
		for (size_t later = i + 1; later < run->event_count; later++) {
			AUTO_FREE char *name = text_printable(run->events[i].name);
			AUTO_FREE char *other = text_printable(run->events[later].name);

			report->is_repeated[i] |= !strcmp(name, other);
		}
	}
}

static void drop_needless_columns(struct report *report)
{
	if (profile_query_container_count(report->query) < 2) {
		profile_tally_drop(&report->processes, COLUMN_CONTAINER);
		if (!report->request->grouping.count)
			profile_tally_drop(&report->tally, COLUMN_CONTAINER);
	}
	if (!report->has_inner_pids)
		profile_tally_drop(&report->processes, COLUMN_INNER_PID);
	if (!report->has_pods)
		profile_tally_drop(&report->containers, COLUMN_POD);
	if (!report->has_images)
		profile_tally_drop(&report->containers, COLUMN_IMAGE);
}

static void rank_rows(struct report *report)
{
	bool summary = report->request->kind == &report_summary;

	profile_tally_rank(&report->tally);
	profile_tally_rank(&report->containers);
	profile_tally_rank(&report->processes);
	drop_needless_columns(report);
	find_repeated_events(report);
	report->limit = report->request->limit ?: (summary ? SUMMARY_ROWS : SIZE_MAX);
}

static struct error *run_report(struct profile_query *query, const struct report_request *request,
				FILE *out)
{
	struct report report = { .request = request, .query = query };
	struct error *error;

	if (request->baseline)
		return report_compare(query, request, out);
	profile_tally_init(&report.tally, query->profile,
			   request->grouping.count ? &request->grouping : &by_function);
	profile_tally_init(&report.containers, query->profile, &by_container);
	profile_tally_init(&report.processes, query->profile, &by_process);
	error = profile_replay(query, add_sample, &report);
	if (!error && request->kind == &report_summary)
		error = threading_summarize(&report.threading, query, request);
	if (!error) {
		rank_rows(&report);
		(request->format == TABLE_TEXT ? write_text : write_data)(&report, out);
	}
	threading_deinit(&report.threading);
	profile_tally_deinit(&report.tally);
	profile_tally_deinit(&report.containers);
	profile_tally_deinit(&report.processes);
	return error;
}

const struct report_kind report_summary = { "summary", run_report, COLUMNS_OF_SAMPLES };
const struct report_kind report_hotspots = { "hotspots", run_report, COLUMNS_OF_SAMPLES,
					     REPORT_TAKES_BASELINE };
const struct report_kind report_hw_events = { "hw-events", run_report, COLUMNS_OF_SAMPLES };
