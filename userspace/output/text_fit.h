/* SPDX-License-Identifier: GPL-2.0-only */
/* Making a table's columns fit a terminal. */
#ifndef OUTPUT_TEXT_FIT_H
#define OUTPUT_TEXT_FIT_H

#include "output/text.h"

#define TEXT_GAP 2 /* between columns */

/* Hides spare columns, then narrows those of names. Figures are never cut, so it may not do. */
void text_fit_columns(struct text_column *columns, size_t count, size_t width);

#endif
