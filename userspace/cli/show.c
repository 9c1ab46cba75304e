// SPDX-License-Identifier: GPL-2.0-only
#include "cli/show.h"

#include "base/clock.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/export_table.h"
#include "cli/finalize.h"
#include "cli/options/values.h"
#include "cli/terminal/message.h"
#include "cli/terminal/terminal.h"
#include "object/search.h"
#include "output/csv.h"
#include "output/output.h"
#include "query/warning.h"
#include "report/report.h"

/* An export if it has a format, and otherwise a report. */
struct job {
	struct report_request request;
	struct profile_filter filter;
	const struct export_format *export;
	bool waits;
};

static struct error *parse_format(const struct show_options *options,
				  struct report_request *request)
{
	const char *name = options->format ?: (options->csv_delimiter ? "csv" : "text");
	size_t index;
	struct error *error = value_choose("format", table_format_names, name, &index);

	if (error)
		return error;
	request->format = index;
	if (options->csv_delimiter && request->format != TABLE_CSV)
		return error_remedy(error_usage("-csv-delimiter does not apply to the format '%s'",
						name),
				    "leave it out, or use -format csv");
	return csv_parse_delimiter(options->csv_delimiter ?: ",", &request->csv_delimiter);
}

static struct error *parse_selection(const struct show_options *options, unsigned int columns,
				     struct job *job)
{
	struct report_request *request = &job->request;
	struct error *error = NULL;

	vector_for_each(list, &options->groups)
		error = error ?: profile_grouping_add(&request->grouping, *list);
	vector_for_each(condition, &options->filters)
		error = error ?: profile_filter_add(&job->filter, *condition);
	if (!error && options->time_filter)
		error = value_time_range("-time-filter", options->time_filter,
					 &job->filter.range.begin, &job->filter.range.end);
	return error ?: profile_columns_check(&request->grouping, &job->filter, columns);
}

static struct error *parse_interval(const char *text, struct report_request *request)
{
	if (!text)
		return NULL;
	if (!(request->kind->flags & REPORT_TAKES_INTERVAL))
		return error_remedy(error_usage("-interval does not apply to the report '%s'",
						request->kind->name),
				    "leave it out, or use -report timeline");
	return value_time_within("-interval", text, MILLISECOND, UINT64_MAX, "give 1ms or more",
				 &request->interval);
}

static struct error *parse_compare_by(const struct show_options *options,
				      struct report_request *request)
{
	size_t index;
	struct error *error = value_choose("-compare-by measure", profile_compare_by_names,
					   options->compare_by ?: "time", &index);

	if (error)
		return error;
	if (options->compare_by && !options->baseline)
		return error_remedy(error_usage("-compare-by needs two results"),
				    "give them as -r BEFORE -r AFTER, or leave it out");
	request->compare_by = index;
	return NULL;
}

static void print_warnings(const struct profile_query *query, bool with_path)
{
	CLEANUP(strings_deinit) struct strings warnings = {};
	AUTO_FREE char *sampler = profile_describe_sampler(query->profile);
	AUTO_FREE char *whose = with_path ? xasprintf("%s: ", query->profile->reader.path) :
					    xstrdup("");

	if (profile_sampler_needs_label(query->profile))
		message("sampler: %s%s", whose, sampler);
	profile_list_warnings(query, &warnings);
	vector_for_each(warning, &warnings)
		message("warning: %s%s", whose, *warning);
}

static struct error *write_job(const struct job *job, struct profile_query *query, const char *path)
{
	const struct report_request *request = &job->request;
	struct export_request export = { job->waits, request->sources, request->baseline,
					 request->compare_by };
	struct output output;
	struct error *error;

	output_open(&output, path);
	error = job->export ? job->export->write(query, &export, output.stream) :
			      request->kind->write(query, request, output.stream);
	error = output_close(&output, error);
	if (error || (!job->export && request->format != TABLE_CSV))
		return error;
	if (request->baseline)
		print_warnings(request->baseline, true);
	print_warnings(query, request->baseline);
	return NULL;
}

static struct error *open_and_write(const struct show_options *options, struct job job)
{
	CLEANUP(profile_query_close) struct profile_query baseline = {};
	CLEANUP(profile_query_close) struct profile_query query = {};
	struct error *error = NULL;

	if (options->baseline) {
		error = profile_query_open(&baseline, options->baseline, &job.filter);
		job.request.baseline = &baseline;
	}
	error = error ?: profile_query_open(&query, options->result, &job.filter);
	return error ?: write_job(&job, &query, options->output);
}

/* @columns is the set that it may group and filter by. */
static struct error *run_job(const struct show_options *options, struct job *job,
			     unsigned int columns)
{
	struct error *error = parse_compare_by(options, &job->request);

	error = error ?: parse_selection(options, columns, job);
	error = error ?: source_folders_add(&job->request.sources, &options->source_folders);
	text_set_terminal(terminal_of(options->output, options->width));
	progress_begin(message_progress);
	error = error ?: open_and_write(options, *job);
	progress_end();
	source_folders_deinit(&job->request.sources);
	profile_filter_deinit(&job->filter);
	return error;
}

static struct error *check_report(const struct show_options *options,
				  const struct report_kind *kind)
{
	if (options->baseline && !(kind->flags & REPORT_TAKES_BASELINE))
		return error_remedy(error_usage("the report '%s' cannot compare two results",
						kind->name),
				    "use -report hotspots, or -export flamegraph for stacks");
	if (options->source_folders.count && !(kind->flags & REPORT_TAKES_SOURCES))
		return error_remedy(
			error_usage("-source-search-dir does not apply to the report '%s'",
				    kind->name),
			"leave it out, or use -report annotate");
	return NULL;
}

static struct error *choose_report(const char *name, const struct report_kind **chosen)
{
	AUTO_FREE VECTOR(const char *) names = {};
	struct error *error;
	size_t index;

	for (const struct report_kind *const *kind = report_kinds; *kind; kind++)
		vector_push(&names, (*kind)->name);
	vector_push(&names, NULL);
	error = value_choose("report", names.items, name, &index);
	*chosen = report_kinds[index];
	return error;
}

struct error *show_report(const struct show_options *options)
{
	struct job job = { .request.limit = options->limit };
	struct error *error = choose_report(options->report ?: "", &job.request.kind);

	error = error ?: check_report(options, job.request.kind);
	error = error ?: parse_interval(options->interval, &job.request);
	return error					   ?:
		       parse_format(options, &job.request) ?:
		       run_job(options, &job, job.request.kind->columns);
}

/* The remedy names the formats that have all of @flags. */
static struct error *offer_exports(struct error *error, unsigned int flags)
{
	AUTO_FREE VECTOR(const char *) names = {};

	for (const struct export_format *const *format = export_table; *format; format++)
		if (((*format)->flags & flags) == flags)
			vector_push(&names, (*format)->name);
	vector_push(&names, NULL);
	return names.count > 1 ? error_offer(error, names.items) :
				 error_remedy(error, "leave it out");
}

static struct error *check_export(const struct show_options *options,
				  const struct export_format *format)
{
	const struct {
		const char *given;
		unsigned int flag;
	} parts[] = {
		{ options->waits ? "-waits" : NULL, EXPORT_TAKES_WAITS },
		{ options->source_folders.count ? "-source-search-dir" : NULL,
		  EXPORT_TAKES_SOURCES },
		{ options->baseline ? "a second -r" : NULL, EXPORT_TAKES_BASELINE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i].given && !(format->flags & parts[i].flag))
			return offer_exports(
				error_usage("%s does not apply to the export format '%s'",
					    parts[i].given, format->name),
				parts[i].flag);
	if (options->waits && options->baseline)
		return error_remedy(error_usage("waits cannot be compared"),
				    "leave out -waits, or export each result by itself");
	if (format->flags & EXPORT_IS_BINARY && !strcmp(options->output ?: "-", "-") &&
	    isatty(STDOUT_FILENO))
		return error_remedy(error_usage("the export format '%s' is not text", format->name),
				    "write it to a file, with -o FILE");
	return NULL;
}

struct error *show_export(const struct show_options *options)
{
	const struct export_format *const *format = export_table;
	const char *name = options->export_format ?: "";
	struct job job = { .waits = options->waits };

	while (*format && strcasecmp((*format)->name, name) != 0)
		format++;
	if (!*format)
		return offer_exports(error_usage("there is no export format '%s'", name), 0);
	job.export = *format;
	return check_export(options, *format) ?:
						run_job(options, &job,
				options->waits ? COLUMNS_OF_WAITS : COLUMNS_OF_SAMPLES);
}

struct error *show_closing(const char *result)
{
	struct error *error = object_has_servers() ? show_finalize(result, &(struct strings){}) :
						     NULL;

	if (error)
		message("warning: %s", error->cause);
	error_destroy(error);
	return show_report(&(struct show_options){ .result = result, .report = "summary" });
}
