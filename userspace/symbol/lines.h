/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Running a DWARF line program. libdw can, but it sorts all the rows together, and so mixes those
 * of functions that the linker discarded with those of the real code at low addresses.
 */
#ifndef SYMBOL_LINES_H
#define SYMBOL_LINES_H

#include "base/cursor.h"

/* The code from @start up to @end is on one line. */
struct symbol_line {
	uint64_t start;
	uint64_t end;
	uint64_t file; /* its number in the unit's list */
	uint32_t line;
	uint32_t first_line; /* of its sequence */
};

typedef void symbol_line_visitor(void *context, const struct symbol_line *line);

/* Linkers move the code that they discard to 0 or 1, or to the last two addresses. */
static inline bool symbol_is_discarded(uint64_t address)
{
	return address <= 1 || address >= UINT64_MAX - 1;
}

/* Visits the lines of the program, of DWARF 2 to 5, whose header is at the start of @bytes. */
void symbol_lines_visit(struct cursor bytes, symbol_line_visitor *visit, void *context);

#endif
