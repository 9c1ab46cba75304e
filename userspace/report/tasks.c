// SPDX-License-Identifier: GPL-2.0-only
/* The tasks report: counts and durations of what instrumented programs announced through ITT. */
#include <math.h>

#include "query/track_tally.h"
#include "report/cells.h"

#define NONE_PASSES "There are no tasks to show."
#define NONE_RECORDED                                                                             \
	"The result holds no tasks. A program that uses ITT must be started with\n"               \
	"INTEL_LIBITTNOTIFY64 set to the path of librunsa-itt.so, which 'make install' puts in\n" \
	"lib/runsa."

static const struct profile_grouping by_task = { { COLUMN_TASK, COLUMN_DOMAIN }, 2 };

static void put_times(struct table *table, const struct profile_track_row *row)
{
	enum result_shape shape = profile_track_shape(row->kind);
	bool lasts = shape == RESULT_SHAPE_NESTED || shape == RESULT_SHAPE_SPAN;
	bool has_whole = row->buckets.count;

	table_count(table, "Count", row->count);
	table_count(table, "Cut", lasts ? row->cut : TABLE_NONE);
	table_duration(table, "Total", lasts ? (double)row->time : NAN);
	table_duration(table, "Mean",
		       has_whole ? (double)row->whole_time / (double)(row->count - row->cut) : NAN);
	table_duration(table, "P50", profile_track_percentile(row, 50));
	table_duration(table, "P90", profile_track_percentile(row, 90));
	table_duration(table, "P99", profile_track_percentile(row, 99));
	table_duration(table, "Longest", has_whole ? (double)row->longest : NAN);
}

static void write_row(struct table *table, const struct profile_grouping *grouping,
		      const struct profile_track_row *row, bool has_counters)
{
	bool is_text = table->format == TABLE_TEXT;

	if (!is_text) {
		cells_groups(table, grouping, row->values, CELLS_ALL_COLUMNS);
		table_text(table, "Kind", result_track_kinds[row->kind].name);
	}
	put_times(table, row);
	if (!is_text || has_counters) {
		table_value(table, "Lowest", row->lowest);
		table_value(table, "Highest", row->highest);
		table_value(table, "Last", row->last);
	}
	if (is_text) {
		table_text(table, "Kind", result_track_kinds[row->kind].name);
		cells_groups(table, grouping, row->values, CELLS_ALL_COLUMNS);
	}
	table_end_row(table);
}

static void write_report(const struct profile_query *query, const struct profile_track_tally *tally,
			 const struct report_request *request, FILE *out)
{
	size_t shown = MIN(request->limit ?: SIZE_MAX, tally->rows.count);
	bool has_counters = false;
	struct table table;

	for (size_t i = 0; i < shown; i++)
		has_counters |= profile_track_shape(tally->rows.items[i].kind) ==
				RESULT_SHAPE_COUNTER;
	report_begin(&table, request, query, out);
	if (table.format == TABLE_JSON)
		json_count(&table.json, "lost_tasks", query->profile->track.lost);
	write_row(&table, &tally->grouping, &(struct profile_track_row){}, has_counters);
	for (size_t i = 0; i < shown; i++)
		write_row(&table, &tally->grouping, &tally->rows.items[i], has_counters);
	report_finish(&table, tally->rows.count - shown,
		      query->profile->track.any ? NONE_PASSES : NONE_RECORDED);
}

static struct error *run_report(struct profile_query *query, const struct report_request *request,
				FILE *out)
{
	CLEANUP(profile_track_tally_deinit)
	struct profile_track_tally tally = { request->grouping.count ? request->grouping :
								       by_task };
	struct error *error = profile_replay(query, NULL, NULL);

	error = error ?: profile_track_tally_build(&tally, query);
	if (error)
		return error;
	write_report(query, &tally, request, out);
	return NULL;
}

const struct report_kind report_tasks = { "tasks", run_report, COLUMNS_OF_TASKS };
