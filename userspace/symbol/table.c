// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/table.h"

#include <string.h>

void symbol_table_add(struct symbol_table *table, const struct symbol *symbol)
{
	if (symbol->start < symbol->end && table->symbols.count < UINT32_MAX)
		vector_push(&table->symbols, *symbol);
}

/* The order that perf uses, so that the two tools agree on names. */
static int compare_aliases(const struct symbol *a, const struct symbol *b)
{
	return ORDER(a->rank, b->rank)					 ?:
		       ORDER(strspn(a->name, "_"), strspn(b->name, "_")) ?:
		       ORDER(strlen(b->name), strlen(a->name))		 ?:
									   strcmp(a->name, b->name);
}

static int compare_symbols(const void *first, const void *second)
{
	const struct symbol *a = first, *b = second;

	return ORDER(a->start, b->start) ?: ORDER(b->end, a->end) ?: compare_aliases(a, b);
}

void symbol_table_seal(struct symbol_table *table)
{
	struct symbol *symbols = table->symbols.items;
	uint32_t kept = 0;

	vector_sort(&table->symbols, compare_symbols);
	for (size_t i = 0; i < table->symbols.count; i++) {
		struct symbol next = symbols[i];

		if (kept && symbols[kept - 1].start == next.start &&
		    symbols[kept - 1].end == next.end) {
			if (table->aliases)
				symbol_table_add(table->aliases, &next);
			continue;
		}
		next.outer = kept;
		while (next.outer && symbols[next.outer - 1].end <= next.end)
			next.outer = symbols[next.outer - 1].outer;
		symbols[kept++] = next;
	}
	table->symbols.count = kept;
}

static size_t count_up_to(const struct symbol_table *table, uint64_t address)
{
	return count_leading(i, table->symbols.count, table->symbols.items[i].start <= address);
}

size_t symbol_table_count_before(const struct symbol_table *table, uint64_t address)
{
	return address ? count_up_to(table, address - 1) : 0;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
	const struct symbol *symbols = table->symbols.items;
	size_t low = count_up_to(table, address);

	while (low && symbols[low - 1].end <= address)
		low = symbols[low - 1].outer;
	return low ? &symbols[low - 1] : NULL;
}

void symbol_table_narrow(const struct symbol_table *table, uint64_t address, uint64_t *start,
			 uint64_t *end)
{
	const struct symbol *symbols = table->symbols.items;
	size_t count = count_up_to(table, address);

	if (count < table->symbols.count)
		*end = MIN(*end, symbols[count].start);
	for (; count; count = symbols[count - 1].outer)
		*start = MAX(*start, symbols[count - 1].end);
}

void symbol_table_deinit(struct symbol_table *table)
{
	vector_deinit(&table->symbols);
}
