// SPDX-License-Identifier: GPL-2.0-only
#include "output/text_fit.h"

#define MIN_CUT_WIDTH 8
#define ROOMY_WIDTH 36 /* for the last column, rather than a spare one */

static size_t total_width(const struct text_column *columns, size_t count)
{
	size_t width = 0;

	for (size_t i = 0; i < count; i++)
		width += columns[i].hidden ? 0 : columns[i].width + TEXT_GAP;
	return width - TEXT_GAP;
}

/* Columns that are alike go together. Returns whether there were any. */
static bool hide_sparest(struct text_column *columns, size_t count)
{
	unsigned int sparest = 0;

	for (size_t i = 0; i < count; i++)
		sparest = MAX(sparest, columns[i].hidden ? 0 : columns[i].spare);
	for (size_t i = 0; sparest && i < count; i++)
		columns[i].hidden |= columns[i].spare == sparest;
	return sparest;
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

void text_fit_columns(struct text_column *columns, size_t count, size_t width)
{
	size_t excess = columns[count - 1].width - MIN(columns[count - 1].width, ROOMY_WIDTH);

	while (total_width(columns, count) - excess > width && hide_sparest(columns, count))
		;
	while (total_width(columns, count) > width && narrow_widest(columns, count, width))
		;
}
