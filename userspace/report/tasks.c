// SPDX-License-Identifier: GPL-2.0-only
#include "report/tasks.h"

#include <math.h>

#include "query/task_tally.h"
#include "report/sheet.h"

#define NONE_PASSES "There are no tasks to show."
#define NONE_RECORDED                                                                             \
	"The result holds no tasks. A program that uses ITT must be started with\n"               \
	"INTEL_LIBITTNOTIFY64 set to the path of librunsa-itt.so, which 'make install' puts in\n" \
	"lib/runsa."

static const struct profile_grouping by_task = { { COLUMN_TASK, COLUMN_DOMAIN }, 2 };

static void put_times(struct sheet *sheet, const struct profile_task_row *row)
{
	bool lasts = row->kind != RESULT_TASK_MARKER && row->kind != RESULT_TASK_COUNTER;
	bool has_whole = row->buckets.count;

	sheet_count(sheet, "Count", &row->count);
	sheet_count(sheet, "Cut", lasts ? &row->cut : NULL);
	sheet_duration(sheet, "Total", lasts ? (double)row->time : NAN);
	sheet_duration(sheet, "Mean",
		       has_whole ? (double)row->whole_time / (double)(row->count - row->cut) : NAN);
	sheet_duration(sheet, "P50", profile_task_percentile(row, 50));
	sheet_duration(sheet, "P90", profile_task_percentile(row, 90));
	sheet_duration(sheet, "P99", profile_task_percentile(row, 99));
	sheet_duration(sheet, "Longest", has_whole ? (double)row->longest : NAN);
}

static void put_values(struct sheet *sheet, const struct profile_task_row *row)
{
	sheet_value(sheet, "Lowest", row->lowest);
	sheet_value(sheet, "Highest", row->highest);
	sheet_value(sheet, "Last", row->last);
}

static void write_row(struct sheet *sheet, const struct profile_grouping *grouping,
		      const struct profile_task_row *row, bool has_counters)
{
	bool is_text = sheet->format == REPORT_TEXT;
	size_t count = row->values ? grouping->count : 0;

	if (!is_text) {
		sheet_groups(sheet, grouping, 0, row->values, count);
		sheet_text(sheet, "Kind", profile_task_kinds[row->kind]);
	}
	put_times(sheet, row);
	if (!is_text || has_counters)
		put_values(sheet, row);
	if (is_text) {
		sheet_text(sheet, "Kind", profile_task_kinds[row->kind]);
		sheet_groups(sheet, grouping, 0, row->values, count);
	}
	sheet_end_row(sheet);
}

static void write_report(const struct profile *profile, const struct profile_task_tally *tally,
			 const struct report_request *request, FILE *out)
{
	size_t shown = MIN(request->limit ?: SIZE_MAX, tally->rows.count);
	struct profile_metrics metrics;
	bool has_counters = false;
	struct sheet sheet;

	for (size_t i = 0; i < shown; i++)
		has_counters |= tally->rows.items[i].kind == RESULT_TASK_COUNTER;
	profile_metrics_init(&metrics, profile);
	sheet_begin(&sheet, request, profile, &metrics,
		    json_pack("{so}", "lost_tasks", json_count(profile->tasks.lost)), out);
	write_row(&sheet, &tally->grouping, &(struct profile_task_row){}, has_counters);
	for (size_t i = 0; i < shown; i++)
		write_row(&sheet, &tally->grouping, &tally->rows.items[i], has_counters);
	sheet_finish(&sheet, tally->rows.count - shown,
		     profile->tasks.any ? NONE_PASSES : NONE_RECORDED);
}

static void skip_sample(void *context, const struct profile_sample *sample)
{
	(void)context;
	(void)sample;
}

static void add_task(void *context, const struct profile_task *task)
{
	profile_task_tally_add(context, task);
}

/* The samples are replayed for what every report says of them. */
struct error *tasks_write(struct profile *profile, const struct report_request *request, FILE *out)
{
	CLEANUP(profile_task_tally_deinit)
	struct profile_task_tally tally = { request->grouping.count ? request->grouping : by_task };
	struct error *error = profile_replay(profile, &request->filter, skip_sample, NULL);

	error = error ?: profile_tasks_replay(profile, &request->filter, add_task, &tally);
	if (error)
		return error;
	profile_task_tally_rank(&tally);
	write_report(profile, &tally, request, out);
	return NULL;
}

void tasks_write_hint(const struct profile *profile, FILE *out)
{
	if (profile->tasks.any)
		fputs("\nThe result holds ITT tasks: see -report tasks, and -group-by task.\n",
		      out);
}
