// SPDX-License-Identifier: GPL-2.0-only
#include "output/text.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>

#include "base/buffer.h"
#include "base/text.h"
#include "output/text_fit.h"

#define LABEL_WIDTH 11
#define ELLIPSIS "..."
#define MIN_CLIPPED_WIDTH 24
#define WARM_PERCENT 5
#define HOT_PERCENT 20

static struct text_terminal terminal;

void text_set_terminal(struct text_terminal chosen)
{
	terminal = chosen;
}

struct text_terminal text_get_terminal(void)
{
	return terminal;
}

static void write_styled(FILE *out, enum text_style style, const char *text)
{
	static const char *const codes[] = {
		[TEXT_BOLD] = "1", [TEXT_FAINT] = "2", [TEXT_WARM] = "33", [TEXT_HOT] = "31"
	};

	if (terminal.colour && style && *text)
		fprintf(out, "\033[%sm%s\033[m", codes[style], text);
	else
		fputs(text, out);
}

struct extent {
	size_t bytes;
	size_t width;
};

/* Output is UTF-8 whatever the user's locale. Without this one, a byte counts as a cell. */
static locale_t utf8_locale(void)
{
	static locale_t locale;

	if (!locale)
		locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	return locale;
}

/* The longest start of @text that fits in @limit cells of a terminal. */
static struct extent measure(const char *text, size_t limit)
{
	locale_t previous = uselocale(utf8_locale());
	struct extent extent = {};

	while (text[extent.bytes]) {
		wchar_t character = L'?';
		size_t length = mbrtowc(&character, text + extent.bytes, MB_LEN_MAX,
					&(mbstate_t){});
		size_t width = abs(wcwidth(character));

		if (extent.width + width > limit)
			break;
		extent.bytes += length <= MB_LEN_MAX ? length : 1;
		extent.width += width;
	}
	uselocale(previous);
	return extent;
}

static size_t width_of(const char *text)
{
	return measure(text, SIZE_MAX).width;
}

#define PRINTABLE_ARGUMENTS(format)               \
	({                                        \
		AUTO_FREE char *raw = NULL;       \
		va_list list;                     \
		va_start(list, format);           \
		raw = xvasprintf((format), list); \
		va_end(list);                     \
		text_printable(raw);              \
	})

void text_table_add_cell(struct text_table *table, const char *format, ...)
{
	struct text_column *column =
		&table->columns.items[table->cells.count % table->columns.count];
	char *cell = PRINTABLE_ARGUMENTS(format);
	size_t width = width_of(cell);

	column->width = MAX(column->width, width);
	vector_push(&table->cells, cell);
	vector_push(&table->styles, TEXT_PLAIN);
}

void text_table_add_column(struct text_table *table, const char *title, bool left_aligned)
{
	vector_push(&table->columns, (struct text_column){ left_aligned, 0 });
	text_table_add_cell(table, "%s", title);
	text_table_set_style(table, TEXT_BOLD);
}

void text_table_make_spare(struct text_table *table, unsigned int spare)
{
	table->columns.items[table->columns.count - 1].spare = spare;
}

void text_table_set_style(struct text_table *table, enum text_style style)
{
	table->styles.items[table->styles.count - 1] = style;
}

void text_table_set_heat(struct text_table *table, double percent)
{
	if (percent >= WARM_PERCENT)
		text_table_set_style(table, percent >= HOT_PERCENT ? TEXT_HOT : TEXT_WARM);
}

void text_table_add_note(struct text_table *table, const char *format, ...)
{
	char *text = PRINTABLE_ARGUMENTS(format);

	vector_push(&table->notes, (struct text_note){ table->cells.count, text });
}

/* A path keeps its end, and anything else its start. */
static char *cut(const char *text, size_t width)
{
	size_t kept = width - MIN(width, strlen(ELLIPSIS)), whole = width_of(text);

	if (whole <= width)
		return xstrdup(text);
	if (*text != '/' || strchr(text, ' '))
		return xasprintf("%.*s" ELLIPSIS, (int)measure(text, kept).bytes, text);
	/* One more, in case a wide character lies across the cut. */
	return xasprintf(ELLIPSIS "%s", text + measure(text, whole - kept + 1).bytes);
}

/* Spaces are owed until some text follows them, so that no line ends in any. */
static void write_row(const struct text_table *table, size_t row, FILE *out)
{
	size_t owed = 0, at = row * table->columns.count;

	for (size_t i = 0; i < table->columns.count; i++, at++) {
		const struct text_column *column = &table->columns.items[i];
		AUTO_FREE char *cell = cut(table->cells.items[at], column->width);
		size_t width = width_of(cell), padding = column->width - MIN(width, column->width);

		if (column->hidden)
			continue;
		owed += column->left_aligned ? 0 : padding;
		if (*cell) {
			fprintf(out, "%*s", (int)owed, "");
			write_styled(out, table->styles.items[at], cell);
			owed = 0;
		}
		owed += TEXT_GAP + (column->left_aligned ? padding : 0);
	}
	fputc('\n', out);
}

/* What the page leaves for the last column. */
static size_t last_width(const struct text_table *table)
{
	const struct text_column *last = &table->columns.items[table->columns.count - 1];
	size_t used = 0;

	for (const struct text_column *column = table->columns.items; column < last; column++)
		used += column->width + TEXT_GAP;
	used = MIN(used, TEXT_PAGE_WIDTH - MIN_CLIPPED_WIDTH);
	return MIN(last->width, TEXT_PAGE_WIDTH - used);
}

static void write_rule(const struct text_table *table, FILE *out)
{
	CLEANUP(buffer_deinit) struct buffer rule = {};

	vector_for_each(column, &table->columns) {
		bool is_last = column == &table->columns.items[table->columns.count - 1];
		size_t width = is_last && !terminal.width ? last_width(table) : column->width;

		if (column->hidden)
			continue;
		if (rule.count)
			buffer_append(&rule, "  ", TEXT_GAP);
		while (width--)
			buffer_append(&rule, "-", 1);
	}
	buffer_string(&rule, "");
	write_styled(out, TEXT_FAINT, (const char *)rule.items);
	fputc('\n', out);
}

static void write_note(const char *text, FILE *out)
{
	AUTO_FREE char *line = cut(text, terminal.width ?: SIZE_MAX);

	fprintf(out, "%s\n", line);
}

void text_table_finish(struct text_table *table, FILE *out)
{
	if (terminal.width)
		text_fit_columns(table->columns.items, table->columns.count, terminal.width);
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
	vector_for_each(note, &table->notes)
		free(note->text);
	vector_deinit(&table->notes);
	vector_deinit(&table->columns);
	vector_deinit(&table->styles);
	strings_deinit(&table->cells);
}

/* How much of @text goes on one line. A word longer than the line is left whole. */
static size_t line_length(const char *text)
{
	size_t fits = measure(text,
			      MIN(terminal.width ?: TEXT_PAGE_WIDTH, TEXT_PAGE_WIDTH) - LABEL_WIDTH)
			      .bytes;
	const char *space = text[fits] ? memrchr(text, ' ', fits + 1) : text + fits;

	return (space ?: strchrnul(text, ' ')) - text;
}

void text_write_field(FILE *out, const char *label, const char *format, ...)
{
	AUTO_FREE char *value = PRINTABLE_ARGUMENTS(format);

	for (const char *rest = value; *rest; rest += strspn(rest, " "), label = "") {
		size_t length = line_length(rest);

		write_styled(out, strcmp(label, "Warning") ? TEXT_BOLD : TEXT_WARM, label);
		fprintf(out, "%*s%.*s\n", MAX(LABEL_WIDTH - (int)strlen(label), TEXT_GAP), "",
			(int)length, rest);
		rest += length;
	}
}
