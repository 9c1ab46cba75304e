// SPDX-License-Identifier: GPL-2.0-only
/* The timeline report: what ran in each interval, with the marks and the pauses. */
#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "output/number.h"
#include "query/intervals.h"
#include "report/cells.h"

#define BAR "####################"
#define TEXT_GROUPS 5

struct timeline {
	const struct report_request *request;
	const struct profile_query *query;
	struct profile_intervals intervals;
	struct table table;
	bool grouped; /* a row for each group; otherwise one for the interval, with its top function */
	double full_bar;
	size_t next_mark;
};

struct line {
	const struct profile_interval *interval;
	const struct profile_row *row; /* or NULL */
	struct profile_cost cost;
	const struct profile_mark *marks;
	size_t mark_count;
};

static uint64_t sampled_time(const struct profile_interval *interval)
{
	return interval->range.end - interval->range.begin - interval->paused;
}

static bool has_clock(const struct timeline *timeline)
{
	return timeline->query->metrics.clock.source != CLOCK_SOURCE_NONE;
}

/* What a bar shows: CPU use, or failing that the lead event's rate. */
static double rate_of(const struct timeline *timeline, const struct profile_interval *interval,
		      const struct profile_cost *cost)
{
	return (double)(has_clock(timeline) ? cost->ticks : cost->weight) /
	       (double)(sampled_time(interval) ?: UINT64_MAX);
}

/*
 * A full bar stands for the busiest interval's rate, but for at least one whole CPU. An interval
 * that was mostly paused has too few samples to count.
 */
static double find_full_bar(const struct timeline *timeline)
{
	double full = (double)timeline->query->metrics.clock.frequency / SECOND;

	vector_for_each(interval, &timeline->intervals.list)
		if (interval->paused <= sampled_time(interval))
			full = fmax(full, rate_of(timeline, interval, &interval->cost));
	return full;
}

static const char *bar_of(const struct timeline *timeline, const struct line *line)
{
	double share;

	if (line->interval->paused && !sampled_time(line->interval))
		return "(paused)";
	if (profile_cost_is_zero(&line->cost))
		return NULL;
	share = fmin(rate_of(timeline, line->interval, &line->cost) / timeline->full_bar, 1);
	return &BAR[strlen(BAR) - (size_t)fmax(round(share * strlen(BAR)), 1)];
}

static void put_times(struct table *table, const struct line *line)
{
	table_seconds(table, "Begin", number_seconds(line->interval->range.begin), false);
	table_seconds(table, "End", number_seconds(line->interval->range.end), false);
	table_make_optional(table, 1);
}

static void put_figures(struct timeline *timeline, const struct line *line)
{
	const struct profile_interval *interval = line->interval;
	const struct profile_metrics *metrics = &timeline->query->metrics;
	bool estimated = metrics->clock.estimated;
	double seconds = profile_seconds(metrics, line->cost.ticks);
	struct table *table = &timeline->table;
	bool is_text = table->format == TABLE_TEXT;

	if (!is_text || timeline->query->pauses.count)
		table_seconds(table, "Paused", number_seconds(interval->paused), false);
	table_count(table, "Samples", line->cost.samples);
	table_make_optional(table, 2);
	if (is_text && !has_clock(timeline))
		return;
	table_seconds(table, "CPU Time", seconds, estimated);
	table_percent(table, "CPU Use",
		      profile_cpu_use(timeline->query->profile, interval->range, seconds),
		      estimated);
}

/* The row's share of its interval. */
static void put_share(struct timeline *timeline, const struct line *line)
{
	size_t lead = timeline->query->metrics.lead;

	table_percent(&timeline->table, "Percent",
		      line->row ? profile_percent(line->row->counts[lead].weight,
						  line->interval->cost.weight) :
				  NAN,
		      timeline->query->metrics.lead_is_estimated);
}

static void put_groups(struct timeline *timeline, const struct line *line)
{
	cells_groups(&timeline->table, &timeline->intervals.grouping,
		     line->row ? line->row->values : NULL, CELLS_ALL_COLUMNS);
}

static void put_marks(struct table *table, const struct line *line)
{
	CLEANUP(buffer_deinit) struct buffer cell = {};

	for (size_t i = 0; i < line->mark_count; i++)
		text_append(&cell, "%s%s", i ? "; " : "",
			    *line->marks[i].text ? line->marks[i].text : "(mark)");
	table_text(table, "Marks", buffer_text(&cell));
}

static void write_data(struct timeline *timeline, const struct line *line)
{
	put_times(&timeline->table, line);
	if (timeline->grouped)
		put_groups(timeline, line);
	put_figures(timeline, line);
	if (!timeline->grouped)
		put_groups(timeline, line);
	put_share(timeline, line);
	if (timeline->table.format == TABLE_CSV)
		put_marks(&timeline->table, line);
	table_end_row(&timeline->table);
}

static void write_text(struct timeline *timeline, const struct line *line)
{
	put_times(&timeline->table, line);
	put_figures(timeline, line);
	table_text(&timeline->table, "Activity", bar_of(timeline, line));
	table_make_optional(&timeline->table, 3);
	put_share(timeline, line);
	put_groups(timeline, line);
	table_end_row(&timeline->table);
}

static void write_line(struct timeline *timeline, const struct line *line)
{
	if (timeline->table.format == TABLE_TEXT)
		write_text(timeline, line);
	else
		write_data(timeline, line);
}

/* The intervals come in order, so the marks of each follow those of the last. */
static void take_marks(struct timeline *timeline, struct line *line)
{
	const struct profile_query *query = timeline->query;

	for (; timeline->next_mark < query->marks.count; timeline->next_mark++) {
		const struct profile_mark *mark = &query->marks.items[timeline->next_mark];

		if (!profile_extent_includes(&query->profile->extent, line->interval->range,
					     mark->time))
			return;
		if (!line->mark_count++)
			line->marks = mark;
	}
}

static void write_mark_lines(struct timeline *timeline, const struct profile_mark *marks,
			     size_t count)
{
	for (size_t i = 0; i < count; i++)
		table_note(&timeline->table, "--> mark at %ss%s%s",
			   number_fixed(number_seconds(marks[i].time), 3).text,
			   *marks[i].text ? ": " : "", marks[i].text);
}

/* Returns how many rows it left out. */
static size_t write_interval(struct timeline *timeline, const struct profile_interval *interval)
{
	size_t limit = timeline->request->limit ?:
			       (timeline->table.format == TABLE_TEXT ? TEXT_GROUPS : SIZE_MAX);
	size_t count = interval->tally.rows.count,
	       shown = timeline->grouped ? MIN(count, limit) : 1;
	struct line first = { interval, .cost = interval->cost };

	take_marks(timeline, &first);
	for (size_t i = 0; i < MAX(shown, 1); i++) {
		struct line line = i ? (struct line){ interval } : first;

		line.row = count ? &interval->tally.rows.items[i] : NULL;
		if (line.row && timeline->grouped)
			line.cost = profile_cost_of_counts(&timeline->query->metrics,
							   line.row->counts);
		write_line(timeline, &line);
	}
	write_mark_lines(timeline, first.marks, first.mark_count);
	return timeline->grouped ? count - shown : 0;
}

static void write_timeline(struct timeline *timeline, FILE *out)
{
	const struct profile_intervals *intervals = &timeline->intervals;
	const struct profile_query *query = timeline->query;
	size_t count = intervals->list.count, hidden;

	if (!timeline->grouped)
		count = MIN(count, timeline->request->limit ?: SIZE_MAX);
	hidden = intervals->list.count - count;
	timeline->full_bar = find_full_bar(timeline);
	report_begin(&timeline->table, timeline->request, query, out);
	if (timeline->table.format == TABLE_JSON)
		json_figure(&timeline->table.json, "interval", number_seconds(intervals->length));
	write_line(timeline, &(struct line){ &(struct profile_interval){} });
	for (size_t i = 0; i < count; i++)
		hidden += write_interval(timeline, &intervals->list.items[i]);
	report_finish(&timeline->table, hidden, "");
}

static struct error *run_report(struct profile_query *query, const struct report_request *request,
				FILE *out)
{
	static const struct profile_grouping by_function = { { COLUMN_MODULE, COLUMN_FUNCTION },
							     2 };
	struct timeline timeline = {
		request,
		query,
		{ request->grouping.count ? request->grouping : by_function, request->interval },
		.grouped = request->grouping.count,
	};
	struct error *error = profile_intervals_build(&timeline.intervals, query);

	if (!error)
		write_timeline(&timeline, out);
	profile_intervals_deinit(&timeline.intervals);
	return error;
}

const struct report_kind report_timeline = { "timeline", run_report, COLUMNS_OF_SAMPLES,
					     REPORT_TAKES_INTERVAL };
