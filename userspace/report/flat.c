// SPDX-License-Identifier: GPL-2.0-only
#include "report/flat.h"

#include "report/rows.h"
#include "report/summary.h"
#include "report/tasks.h"
#include "report/threading.h"

#define SUMMARY_ROWS 10
#define SUMMARY_OVERVIEW_ROWS 5

/* Of these three, the columns that turn out to say nothing are dropped. */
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
	const struct profile *profile;
	struct profile_tally tally;
	struct profile_tally containers;
	struct profile_tally processes;
	bool has_inner_pids; /* that differ from the host's */
	bool has_pods;
	bool has_images;
	struct profile_metrics metrics;
	struct rows rows;
	struct threading threading;
};

static bool shows_overview(const struct report_request *request)
{
	return request->kind == REPORT_SUMMARY && request->format == REPORT_TEXT &&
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

static void write_overview(const struct report *report, FILE *out)
{
	const struct profile *profile = report->profile;
	struct rows rows = report->rows;

	rows.limit = SUMMARY_OVERVIEW_ROWS;
	rows.tally = &report->containers;
	if (report->containers.rows.count && profile->containers.host->samples < profile->samples)
		rows_write_text(&rows, out);
	rows.tally = &report->processes;
	if (report->processes.rows.count > 1 || report->has_inner_pids)
		rows_write_text(&rows, out);
}

static void write_text(const struct report *report, FILE *out)
{
	enum report_kind kind = report->request->kind;

	summary_write_heading(report->profile, out);
	if (kind == REPORT_SUMMARY)
		summary_write_run(report->profile, out);
	summary_write_totals(report->profile, &report->metrics, out);
	summary_write_warnings(report->profile, out);
	if (kind != REPORT_HOTSPOTS)
		summary_write_events(report->profile, out);
	write_overview(report, out);
	rows_write_text(&report->rows, out);
	if (kind != REPORT_SUMMARY)
		return;
	threading_write_summary(&report->threading, out);
	tasks_write_hint(report->profile, out);
	summary_write_marks(report->profile, out);
	summary_write_broken(report->profile, out);
	summary_write_unnamed(report->profile, out);
}

static json_t *to_json(const struct report *report)
{
	json_t *object = json_object();

	json_put(object, "report", json_text(report_kind_names[report->request->kind]));
	summary_to_json(report->profile, &report->metrics, object);
	threading_to_json(&report->threading, object);
	json_put(object, "row_count", json_count(report->tally.rows.count));
	json_put(object, "rows", rows_to_json(&report->rows));
	return object;
}

static void write_report(const struct report *report, FILE *out)
{
	struct csv csv = { .out = out, .delimiter = report->request->csv_delimiter };

	if (report->request->format == REPORT_TEXT)
		write_text(report, out);
	else if (report->request->format == REPORT_JSON)
		json_finish(to_json(report), out);
	else if (report->request->kind == REPORT_SUMMARY)
		json_finish_as_csv(to_json(report), &csv);
	else
		rows_write_csv(&report->rows, &csv);
}

static void drop_idle_columns(struct report *report)
{
	if (profile_containers_sampled(&report->profile->containers) < 2) {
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

static void arrange(struct report *report)
{
	bool summary = report->request->kind == REPORT_SUMMARY;

	profile_tally_rank(&report->tally);
	profile_tally_rank(&report->containers);
	profile_tally_rank(&report->processes);
	drop_idle_columns(report);
	profile_metrics_init(&report->metrics, report->profile);
	report->rows = (struct rows){
		.tally = &report->tally,
		.metrics = &report->metrics,
		.limit = report->request->limit ?: (summary ? SUMMARY_ROWS : 0),
		.about_events = report->request->kind == REPORT_HW_EVENTS,
		.clipped = summary,
	};
}

struct error *flat_write(struct profile *profile, const struct report_request *request, FILE *out)
{
	struct report report = { .request = request, .profile = profile };
	struct error *error;

	profile_tally_init(&report.tally, profile,
			   request->grouping.count ? &request->grouping : &by_function);
	profile_tally_init(&report.containers, profile, &by_container);
	profile_tally_init(&report.processes, profile, &by_process);
	error = profile_replay(profile, &request->filter, add_sample, &report);
	if (!error && request->kind == REPORT_SUMMARY)
		error = threading_summarize(&report.threading, profile, request);
	if (!error) {
		arrange(&report);
		write_report(&report, out);
	}
	threading_deinit(&report.threading);
	profile_tally_deinit(&report.tally);
	profile_tally_deinit(&report.containers);
	profile_tally_deinit(&report.processes);
	return error;
}
