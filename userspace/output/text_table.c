// SPDX-License-Identifier: GPL-2.0-only
#include "output/text_table.h"

#include "base/buffer.h"
#include "base/text.h"

#define GAP 2 /* between columns */
#define MIN_CUT_WIDTH 8
#define MIN_CLIPPED_WIDTH 24
#define ROOMY_WIDTH 36 /* optional columns are hidden to leave this much for the last */

void text_table_add_cell(struct text_table *table, const char *text)
{
	struct text_column *column =
		&table->columns.items[table->cells.count % table->columns.count];
	char *cell = text_printable(text);

	column->width = MAX(column->width, text_width(cell));
	vector_push(&table->cells, cell);
	vector_push(&table->styles, TEXT_PLAIN);
}

void text_table_add_column(struct text_table *table, const char *title, bool left_aligned)
{
	vector_push(&table->columns, (struct text_column){ left_aligned });
	text_table_add_cell(table, title);
	table->styles.items[table->styles.count - 1] = TEXT_BOLD;
}

static size_t total_width(const struct text_column *columns, size_t count)
{
	size_t width = 0;

	for (size_t i = 0; i < count; i++)
		width += columns[i].hidden ? 0 : columns[i].width + GAP;
	return width - GAP;
}

/* Hides all optional columns of the highest rank. Returns whether there were any. */
static bool hide_optional(struct text_column *columns, size_t count)
{
	unsigned int highest = 0;

	for (size_t i = 0; i < count; i++)
		highest = MAX(highest, columns[i].hidden ? 0 : columns[i].optional);
	for (size_t i = 0; highest && i < count; i++)
		columns[i].hidden |= columns[i].optional == highest;
	return highest;
}

/* The last column has the names that matter, so it counts as half as wide. */
static bool narrow_widest(struct text_column *columns, size_t count, size_t width)
{
	struct text_column *widest = NULL;
	size_t most = 0;

	for (size_t i = 0; i < count; i++) {
		size_t claim = i + 1 == count ? columns[i].width : 2 * columns[i].width;

		if (columns[i].left_aligned && !columns[i].hidden &&
		    columns[i].width > MIN_CUT_WIDTH && claim > most) {
			widest = &columns[i];
			most = claim;
		}
	}
	if (widest)
		widest->width = MIN(widest->width - 1, width);
	return widest;
}

/* Numbers are never cut, so the table may remain too wide. */
static void fit_columns(struct text_column *columns, size_t count, size_t width)
{
	size_t excess = columns[count - 1].width - MIN(columns[count - 1].width, ROOMY_WIDTH);

	while (total_width(columns, count) - excess > width && hide_optional(columns, count))
		;
	while (total_width(columns, count) > width && narrow_widest(columns, count, width))
		;
}

/* Padding is written only when some text follows it, so that no line ends in spaces. */
static void write_row(const struct text_table *table, size_t row, FILE *out)
{
	size_t owed = 0, at = row * table->columns.count;

	for (size_t i = 0; i < table->columns.count; i++, at++) {
		const struct text_column *column = &table->columns.items[i];
		AUTO_FREE char *cell = text_cut(table->cells.items[at], column->width);
		size_t width = text_width(cell),
		       padding = column->width - MIN(width, column->width);

		if (column->hidden)
			continue;
		owed += column->left_aligned ? 0 : padding;
		if (*cell) {
			fprintf(out, "%*s", (int)owed, "");
			text_write_styled(out, table->styles.items[at], cell);
			owed = 0;
		}
		owed += GAP + (column->left_aligned ? padding : 0);
	}
	fputc('\n', out);
}

/* What the page leaves for the last column. */
static size_t last_width(const struct text_table *table)
{
	const struct text_column *last = &table->columns.items[table->columns.count - 1];
	size_t used = 0;

	for (const struct text_column *column = table->columns.items; column < last; column++)
		used += column->width + GAP;
	used = MIN(used, TEXT_PAGE_WIDTH - MIN_CLIPPED_WIDTH);
	return MIN(last->width, TEXT_PAGE_WIDTH - used);
}

static void write_rule(const struct text_table *table, FILE *out)
{
	CLEANUP(buffer_deinit) struct buffer rule = {};

	vector_for_each(column, &table->columns) {
		bool is_last = column == &table->columns.items[table->columns.count - 1];
		size_t width = is_last && !text_get_terminal().width ? last_width(table) :
								       column->width;

		if (column->hidden)
			continue;
		if (rule.count)
			buffer_append(&rule, "  ", GAP);
		while (width--)
			buffer_append(&rule, "-", 1);
	}
	text_write_styled(out, TEXT_FAINT, buffer_text(&rule));
	fputc('\n', out);
}

static void write_note(const char *text, FILE *out)
{
	AUTO_FREE char *line = text_cut(text, text_get_terminal().width ?: SIZE_MAX);

	fprintf(out, "%s\n", line);
}

void text_table_finish(struct text_table *table, FILE *out)
{
	if (text_get_terminal().width)
		fit_columns(table->columns.items, table->columns.count, text_get_terminal().width);
	else if (table->clipped)
		table->columns.items[table->columns.count - 1].width = last_width(table);
	fputc('\n', out);
	write_row(table, 0, out);
	write_rule(table, out);
	for (size_t row = 1, note = 0; row < table->cells.count / table->columns.count; row++) {
		size_t cells = (row + 1) * table->columns.count;

		write_row(table, row, out);
		while (note < table->notes.count && table->notes.items[note].after <= cells)
			write_note(table->notes.items[note++].text, out);
	}
	text_table_deinit(table);
}

void text_table_deinit(struct text_table *table)
{
	vector_deinit_each(note, &table->notes, free(note->text));
	vector_deinit(&table->columns);
	vector_deinit(&table->styles);
	strings_deinit(&table->cells);
}
