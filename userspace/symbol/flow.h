/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finding the functions in code whose extent neither a symbol nor an unwind entry gives, as in most
 * hand-written assembly. A function is what its first instruction leads to, short of calls and tail
 * calls. For use inside a sandbox.
 */
#ifndef SYMBOL_FLOW_H
#define SYMBOL_FLOW_H

#include "base/map.h"
#include "object/object.h"
#include "symbol/table.h"

/* Set the first two members, and zero the rest. */
struct symbol_flow {
	const struct object *object;
	const struct symbol_table *points; /* symbols without a size */
	struct map gaps; /* the blocks of each gap that was traced, by its start */
	uint8_t *called; /* a bit for each of the file's bytes, set if a call seems to go there */
};

/* Code that no symbol with a size covers. */
struct symbol_gap {
	uint64_t start;
	uint64_t end;
	bool is_function; /* it is an unwind entry, so only symbols divide it */
};

/* The function at @address, which lies in @gap. Its name is NULL if no symbol starts it. */
struct symbol symbol_flow_find(struct symbol_flow *flow, struct symbol_gap gap, uint64_t address);

void symbol_flow_deinit(struct symbol_flow *flow);

#endif
