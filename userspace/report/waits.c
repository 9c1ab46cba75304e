// SPDX-License-Identifier: GPL-2.0-only
/* The tables of waits. */
#include "output/number.h"
#include "report/threading.h"

static double average_of(const struct profile_wait_sum *sum)
{
	return number_seconds(sum->time) / (double)(sum->count ?: 1);
}

static void put_figures(struct sheet *sheet, const struct profile_wait_sum *sum)
{
	sheet_seconds(sheet, "Wait Time", number_seconds(sum->time), false);
	sheet_count(sheet, "Count", &sum->count);
	sheet_short_seconds(sheet, "Average", average_of(sum));
	sheet_make_spare(sheet, 2);
	sheet_short_seconds(sheet, "Longest", number_seconds(sum->longest));
	sheet_make_spare(sheet, 1);
}

static int compare_sums(const void *first, const void *second, void *context)
{
	unsigned int a = *(const unsigned int *)first, b = *(const unsigned int *)second;
	const struct profile_wait_sum *sums = context;

	return ORDER(sums[b].time, sums[a].time) ?: ORDER(a, b);
}

/* Lists those that occurred, the one with the most time first, and returns how many. */
static size_t rank_causes(const struct profile_wait_tally *tally, unsigned int *causes)
{
	size_t count = 0;

	for (unsigned int cause = 0; cause < PROFILE_CAUSE_COUNT; cause++)
		if (tally->causes[cause].count)
			causes[count++] = cause;
	qsort_r(causes, count, sizeof(*causes), compare_sums, (void *)tally->causes);
	return count;
}

static void write_cause(const struct profile_wait_tally *tally, unsigned int cause,
			struct sheet *sheet)
{
	put_figures(sheet, &tally->causes[cause]);
	sheet_text(sheet, "Cause", profile_causes[cause].name);
	sheet_text(sheet, "Waiting For", profile_causes[cause].meaning);
	sheet_end_row(sheet);
}

void waits_write_causes(const struct profile_wait_tally *tally, FILE *out)
{
	struct sheet sheet = { .format = REPORT_TEXT, .out = out };
	unsigned int causes[PROFILE_CAUSE_COUNT];
	size_t count = rank_causes(tally, causes);

	if (!count)
		return;
	write_cause(tally, RESULT_WAIT_NONE, &sheet);
	for (size_t i = 0; i < count; i++)
		write_cause(tally, causes[i], &sheet);
	sheet_finish(&sheet, 0, "");
}

json_t *waits_causes_to_json(const struct profile_wait_tally *tally)
{
	unsigned int causes[PROFILE_CAUSE_COUNT];
	size_t count = rank_causes(tally, causes);
	json_t *array = json_array();

	for (size_t i = 0; i < count; i++) {
		const struct profile_wait_sum *sum = &tally->causes[causes[i]];
		json_t *object = json_object();

		json_put(object, "cause", json_text(profile_causes[causes[i]].name));
		json_put(object, "wait_time", json_figure(number_seconds(sum->time)));
		json_put(object, "count", json_count(sum->count));
		json_put(object, "average", json_figure(average_of(sum)));
		json_put(object, "longest", json_figure(number_seconds(sum->longest)));
		json_array_append_new(array, object);
	}
	return array;
}

static bool has_column(const struct profile_grouping *grouping, enum profile_column column)
{
	for (size_t i = 0; i < grouping->count; i++)
		if (grouping->columns[i] == column)
			return true;
	return false;
}

static void put_waker(struct sheet *sheet, const struct profile_grouping *grouping,
		      const struct profile_wait_row *row)
{
	static const struct profile_grouping by_waker = { { COLUMN_WAKER, COLUMN_WAKER_TID }, 2 };
	const struct profile_value *waker = &row->waker.value;

	if (has_column(grouping, COLUMN_WAKER))
		return;
	if (sheet->format == REPORT_TEXT || has_column(grouping, COLUMN_WAKER_TID))
		sheet_text(sheet, "Waker", waker->text);
	else
		sheet_groups(sheet, &by_waker, 0, (struct profile_value[]){ *waker, *waker },
			     waker->number ? 2 : 1);
}

/* A line for each frame, from the innermost. */
static void write_frames(struct sheet *sheet, const char *stack)
{
	for (const char *end = stack + strlen(stack); end > stack;) {
		const char *semicolon = memrchr(stack, ';', end - stack);
		const char *name = semicolon ? semicolon + 1 : stack;

		text_table_add_note(&sheet->table, "    %.*s", (int)(end - name), name);
		end = semicolon ?: stack;
	}
}

static void write_row(struct sheet *sheet, const struct profile_grouping *grouping,
		      const struct profile_wait_row *row)
{
	bool by_stack = has_column(grouping, COLUMN_STACK);

	if (sheet->format == REPORT_TEXT) {
		put_figures(sheet, &row->sum);
		sheet_groups_in(sheet, grouping, row->values,
				~(SHEET_LONG_COLUMNS | 1U << COLUMN_STACK));
		put_waker(sheet, grouping, row);
		sheet_groups_in(sheet, grouping, row->values, SHEET_LONG_COLUMNS);
		if (by_stack && row->values)
			write_frames(sheet, row->stack.value.text ?: "[no stack]");
	} else {
		sheet_groups_in(sheet, grouping, row->values, ~0U);
		put_figures(sheet, &row->sum);
		put_waker(sheet, grouping, row);
		if (!by_stack)
			sheet_text(sheet, "Stack", row->stack.value.text);
	}
	sheet_end_row(sheet);
}

size_t waits_write_rows(const struct profile_wait_tally *tally, size_t limit,
			size_t limit_per_cause, struct sheet *sheet)
{
	size_t seen[PROFILE_CAUSE_COUNT] = {};

	write_row(sheet, &tally->grouping, &(struct profile_wait_row){});
	vector_for_each(row, &tally->rows)
		if (sheet->count < limit && seen[row->cause]++ < limit_per_cause)
			write_row(sheet, &tally->grouping, row);
	return tally->rows.count - sheet->count;
}
