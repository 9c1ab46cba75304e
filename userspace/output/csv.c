// SPDX-License-Identifier: GPL-2.0-only
#include "output/csv.h"

#include <string.h>

#include "base/text.h"

#define DELIMITERS ",;:\t |!#$%&*/<>?^_~`"

/* A spreadsheet may split at any of these, whichever was meant. */
#define ALWAYS_QUOTED ",;\""
#define FORMULA_STARTS "=+-@"

struct error *csv_parse_delimiter(const char *text, char *delimiter)
{
	static const char *const names[][2] = {
		{ "comma", "," }, { "semicolon", ";" }, { "colon", ":" },
		{ "tab", "\t" },  { "\\t", "\t" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcasecmp(text, names[i][0]))
			text = names[i][1];
	if (strlen(text) != 1 || !strchr(DELIMITERS, *text))
		return error_remedy(
			error_usage("'%s' cannot be the CSV delimiter", text),
			"choose comma, semicolon, colon, tab, or one character such as |");
	*delimiter = *text;
	return NULL;
}

static void start_cell(struct csv *csv)
{
	if (csv->in_row)
		putc_unlocked(csv->delimiter, csv->out);
	csv->in_row = true;
}

void csv_write_text(struct csv *csv, const char *text)
{
	AUTO_FREE char *cell = text_printable(text);
	const char *quote = strpbrk(cell, ALWAYS_QUOTED) || strchr(cell, csv->delimiter) ? "\"" :
											   "";

	start_cell(csv);
	fputs_unlocked(quote, csv->out);
	if (strspn(cell + strspn(cell, " "), FORMULA_STARTS))
		putc_unlocked('\'', csv->out);
	for (const char *byte = cell; *byte; byte++) {
		if (*byte == '"')
			putc_unlocked('"', csv->out);
		putc_unlocked(*byte, csv->out);
	}
	fputs_unlocked(quote, csv->out);
}

void csv_write_number(struct csv *csv, const char *digits)
{
	start_cell(csv);
	fputs_unlocked(digits, csv->out);
}

void csv_end_row(struct csv *csv)
{
	putc_unlocked('\n', csv->out);
	csv->in_row = false;
}
