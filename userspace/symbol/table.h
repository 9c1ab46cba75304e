/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A symbol table: named address ranges, which may nest. Add all the symbols, seal the table, and
 * then look addresses up. A zeroed table is empty.
 */
#ifndef SYMBOL_TABLE_H
#define SYMBOL_TABLE_H

#include "base/vector.h"

/* Among aliases, the lowest rank gives the name. */
enum symbol_rank {
	SYMBOL_GLOBAL,
	SYMBOL_LOCAL,
	SYMBOL_WEAK,
	SYMBOL_FALLBACK, /* an old version's name, or the edge of a section */
	SYMBOL_LABEL, /* local, with neither type nor size: perhaps only a place in a function */
	SYMBOL_MARKER, /* only marks a place, such as the end of something else */
};

struct symbol {
	uint64_t start;
	uint64_t end;
	const char *name; /* not owned */
	const char *module; /* in the kernel: its tag, or "" */
	enum symbol_rank rank : 3;
	uint32_t offset : 29; /* in the kernel: of its start, in its module or BPF function */
	uint32_t outer; /* the nearest earlier symbol that ends later, plus one; or 0 */
};

struct symbol_table {
	VECTOR(struct symbol) symbols;
	struct symbol_table *aliases; /* if set, it gets the names that sealing drops, in order */
};

/* Ignores a symbol whose range is empty. */
void symbol_table_add(struct symbol_table *table, const struct symbol *symbol);

/* Orders the symbols by address, and keeps the best name of those with one range. */
void symbol_table_seal(struct symbol_table *table);

/* The innermost symbol that contains @address, or NULL. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

/* How many symbols start before @address. */
size_t symbol_table_count_before(const struct symbol_table *table, uint64_t address);

/* No symbol covers @address. Narrows the range around it until no symbol overlaps that. */
void symbol_table_narrow(const struct symbol_table *table, uint64_t address, uint64_t *start,
			 uint64_t *end);

void symbol_table_deinit(struct symbol_table *table);

#endif
