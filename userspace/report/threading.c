// SPDX-License-Identifier: GPL-2.0-only
#include "report/threading.h"

#include <math.h>

#include "output/number.h"
#include "schedule/schedule.h"

#define TEXT_ROWS_PER_CAUSE 5
#define SUMMARY_ROWS_PER_CAUSE 3

#define NO_WAITS "There are no waits to show."
#define NO_TIME "No time was observed."

static const struct profile_grouping by_place = {
	{ COLUMN_CAUSE, COLUMN_OBJECT, COLUMN_PID, COLUMN_PROCESS, COLUMN_FUNCTION }, 5
};

static void add_wait(void *context, const struct profile_sample *sample)
{
	profile_wait_tally_add(&((struct threading *)context)->waits, sample);
}

static void add_run(void *context, const struct profile_thread *thread, bool starts, uint64_t now)
{
	profile_concurrency_add(&((struct threading *)context)->concurrency, thread, starts, now);
}

static struct error *measure(struct threading *threading, struct profile_query *query)
{
	struct profile_schedule_visitor visitor = {
		threading->has_waits ? add_wait : NULL,
		threading->has_concurrency ? add_run : NULL,
		threading->waits.grouping.count ||
			!profile_filter_fits(&query->filter, COLUMNS_OF_THREADS),
	};
	struct error *error = profile_schedule_replay(query, &visitor, threading);

	threading->query = query;
	profile_wait_tally_rank(&threading->waits);
	profile_concurrency_settle(&threading->concurrency, query->schedule.observed);
	return error;
}

void threading_deinit(struct threading *threading)
{
	profile_wait_tally_deinit(&threading->waits);
	profile_concurrency_deinit(&threading->concurrency);
}

static void write_totals(const struct threading *threading, FILE *out)
{
	const struct profile_wait_sum *total = &threading->waits.total;

	if (threading->has_concurrency && !isnan(threading->concurrency.all.average))
		text_write_field(out, "Running", "%s threads at once, on average",
				 number_fixed(threading->concurrency.all.average, 2).text);
	if (!threading->has_waits)
		return;
	text_write_field(out, "Wait Time", "%s s over all threads, in %s wait%s",
			 number_fixed(number_seconds(total->time), 3).text,
			 number_grouped(total->count).text, total->count == 1 ? "" : "s");
	waits_write_causes(&threading->waits, out);
}

void threading_to_json(const struct threading *threading, struct json *json)
{
	if (threading->has_concurrency)
		json_figure(json, "average_concurrency", threading->concurrency.all.average);
	if (!threading->has_waits)
		return;
	json_figure(json, "wait_time", number_seconds(threading->waits.total.time));
	waits_causes_to_json(&threading->waits, json);
}

struct error *threading_summarize(struct threading *threading, struct profile_query *query,
				  const struct report_request *request)
{
	if (!profile_query_has_waits(query))
		return NULL;
	threading->has_waits = true;
	threading->has_concurrency = profile_filter_fits(&query->filter, COLUMNS_OF_THREADS);
	if (request->format == TABLE_TEXT && profile_is_about_waits(query->profile))
		threading->waits.grouping = by_place;
	return measure(threading, query);
}

void threading_write_summary(const struct threading *threading, FILE *out)
{
	const struct table blank = { out, .text.clipped = true };
	struct table table = blank;
	size_t hidden;

	if (!threading->has_waits)
		return;
	fputc('\n', out);
	write_totals(threading, out);
	if (threading->waits.grouping.count) {
		hidden = waits_write_rows(&threading->waits, SIZE_MAX, SUMMARY_ROWS_PER_CAUSE,
					  &table);
		report_finish(&table, 0, NO_WAITS);
		if (hidden)
			fprintf(out, "(and %s more, which -report waits -limit 0 shows)\n",
				number_grouped(hidden).text);
	}
	if (threading->has_concurrency && profile_is_about_concurrency(threading->query->profile)) {
		table = blank;
		concurrency_write_rows(&threading->concurrency, SIZE_MAX, &table);
		report_finish(&table, 0, NO_TIME);
	}
}

/* The heading of a report counts samples, to which only the conditions on threads can apply. */
static struct error *count_samples(struct profile_query *query)
{
	struct error *error;

	query->filter.ignored = ~COLUMNS_OF_THREADS;
	error = profile_replay(query, NULL, NULL);
	query->filter.ignored = 0;
	return error;
}

/*
 * Idle threads have the longest waits, so text shows the top few of each cause instead of the top
 * of all.
 */
static void write_report(const struct threading *threading, const struct report_request *request,
			 FILE *out)
{
	bool brief = request->format == TABLE_TEXT && !request->limit && !request->grouping.count;
	size_t limit = request->limit ?: SIZE_MAX, hidden;
	struct table table;

	report_begin(&table, request, threading->query, out);
	if (request->format == TABLE_TEXT)
		write_totals(threading, out);
	else if (request->format == TABLE_JSON)
		threading_to_json(threading, &table.json);
	if (threading->has_waits)
		hidden = waits_write_rows(&threading->waits, limit,
					  brief ? TEXT_ROWS_PER_CAUSE : SIZE_MAX, &table);
	else
		hidden = concurrency_write_rows(&threading->concurrency, limit, &table);
	report_finish(&table, hidden, threading->has_waits ? NO_WAITS : NO_TIME);
}

static struct error *run_report(struct profile_query *query, const struct report_request *request,
				FILE *out)
{
	CLEANUP(threading_deinit)
	struct threading threading = { .has_waits = request->kind == &report_waits,
				       .has_concurrency = request->kind == &report_concurrency };
	struct error *error;

	if (threading.has_waits)
		threading.waits.grouping = request->grouping.count ? request->grouping : by_place;
	else
		threading.concurrency.grouping = request->grouping;
	if (threading.has_waits &&
	    (request->format != TABLE_TEXT || profile_grouping_needs_sources(&request->grouping) ||
	     profile_filter_needs_sources(&query->filter)))
		profile_code_want_sources(query->code);
	error = query->profile->has_switches ? count_samples(query) : NULL;
	error = error ?: measure(&threading, query);
	if (!error)
		write_report(&threading, request, out);
	return error;
}

const struct report_kind report_waits = { "waits", run_report, COLUMNS_OF_WAITS };
const struct report_kind report_concurrency = { "concurrency", run_report, COLUMNS_OF_THREADS };
