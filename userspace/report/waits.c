// SPDX-License-Identifier: GPL-2.0-only
/* The tables of the waits report: the totals by cause, and the rows of the grouping. */
#include "output/number.h"
#include "report/threading.h"

static double average_of(const struct profile_wait_sum *sum)
{
	return number_seconds(sum->time) / (double)(sum->count ?: 1);
}

static void put_figures(struct table *table, const struct profile_wait_sum *sum)
{
	const struct table_precision microseconds = { "s", 6, 9 };

	table_seconds(table, "Wait Time", number_seconds(sum->time), false);
	table_count(table, "Count", sum->count);
	table_fixed(table, "Average", average_of(sum), false, microseconds);
	table_make_optional(table, 2);
	table_fixed(table, "Longest", number_seconds(sum->longest), false, microseconds);
	table_make_optional(table, 1);
}

static int compare_sums(const void *first, const void *second, void *context)
{
	unsigned int a = *(const unsigned int *)first, b = *(const unsigned int *)second;
	const struct profile_wait_sum *sums = context;

	return ORDER(sums[b].time, sums[a].time) ?: ORDER(a, b);
}

/* Lists the causes that occurred, the one with the most time first, and returns how many. */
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
			struct table *table)
{
	put_figures(table, &tally->causes[cause]);
	table_text(table, "Cause", profile_causes[cause].name);
	table_text(table, "Waiting For", profile_causes[cause].meaning);
	table_end_row(table);
}

void waits_write_causes(const struct profile_wait_tally *tally, FILE *out)
{
	struct table table = { out };
	unsigned int causes[PROFILE_CAUSE_COUNT];
	size_t count = rank_causes(tally, causes);

	if (!count)
		return;
	write_cause(tally, RESULT_WAIT_NONE, &table);
	for (size_t i = 0; i < count; i++)
		write_cause(tally, causes[i], &table);
	table_finish(&table);
}

void waits_causes_to_json(const struct profile_wait_tally *tally, struct json *json)
{
	unsigned int causes[PROFILE_CAUSE_COUNT];
	size_t count = rank_causes(tally, causes);

	json_begin_array(json, "causes");
	for (size_t i = 0; i < count; i++) {
		const struct profile_wait_sum *sum = &tally->causes[causes[i]];

		json_begin_object(json, NULL);
		json_text(json, "cause", profile_causes[causes[i]].name);
		json_figure(json, "wait_time", number_seconds(sum->time));
		json_count(json, "count", sum->count);
		json_figure(json, "average", average_of(sum));
		json_figure(json, "longest", number_seconds(sum->longest));
		json_end(json);
	}
	json_end(json);
}

static void put_waker(struct table *table, const struct profile_grouping *grouping,
		      const struct profile_wait_row *row)
{
	const struct profile_value *waker = &row->waker.value;

	if (profile_grouping_has(grouping, COLUMN_WAKER))
		return;
	table_text(table, "Waker", waker->text);
	if (table->format != TABLE_TEXT && !profile_grouping_has(grouping, COLUMN_WAKER_TID))
		table_id(table, profile_columns[COLUMN_WAKER_TID].title,
			 waker->number ?: TABLE_NONE);
}

/* A line for each frame, from the innermost. */
static void write_frames(struct table *table, const char *stack)
{
	for (const char *end = stack + strlen(stack); end > stack;) {
		const char *semicolon = memrchr(stack, ';', end - stack);
		const char *name = semicolon ? semicolon + 1 : stack;

		table_note(table, "    %.*s", (int)(end - name), name);
		end = semicolon ?: stack;
	}
}

static void write_row(struct table *table, const struct profile_grouping *grouping,
		      const struct profile_wait_row *row)
{
	bool by_stack = profile_grouping_has(grouping, COLUMN_STACK);

	if (table->format == TABLE_TEXT) {
		put_figures(table, &row->sum);
		cells_groups(table, grouping, row->values,
			     ~(CELLS_LONG_COLUMNS | 1U << COLUMN_STACK));
		put_waker(table, grouping, row);
		cells_groups(table, grouping, row->values, CELLS_LONG_COLUMNS);
		if (by_stack && row->values)
			write_frames(table, row->stack.value.text ?: "[no stack]");
	} else {
		cells_groups(table, grouping, row->values, CELLS_ALL_COLUMNS);
		put_figures(table, &row->sum);
		put_waker(table, grouping, row);
		if (!by_stack)
			table_text(table, "Stack", row->stack.value.text);
	}
	table_end_row(table);
}

size_t waits_write_rows(const struct profile_wait_tally *tally, size_t limit,
			size_t limit_per_cause, struct table *table)
{
	size_t seen[PROFILE_CAUSE_COUNT] = {};

	write_row(table, &tally->grouping, &(struct profile_wait_row){});
	vector_for_each(row, &tally->rows)
		if (table->count < limit && seen[row->cause]++ < limit_per_cause)
			write_row(table, &tally->grouping, row);
	return tally->rows.count - table->count;
}
