/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Looks up addresses in DWARF, as addr2line -i does: each gets its source line and the chain of
 * functions that were inlined there. For use inside a sandbox.
 */
#ifndef SYMBOL_DWARF_H
#define SYMBOL_DWARF_H

#include "symbol/units.h"

#define SYMBOL_MAX_INLINE_DEPTH 256

/* A function, and the place in it. */
struct symbol_scope {
	const char *name; /* "" if unknown */
	const char *file; /* "" if unknown */
	uint32_t line; /* 0 if unknown */
	bool is_symbol; /* the name is the linker's, and so may be mangled */
};

/* @chain starts with the innermost inlined function at address number @index. It lasts for the call. */
typedef void symbol_chain_visitor(void *context, size_t index, const struct symbol_scope *chain,
				  size_t depth);

/*
 * Visits each address that the DWARF describes, once. Of the compilation units that cover none,
 * it reads only the ranges.
 */
void symbol_dwarf_visit(struct symbol_units *units, struct symbol_addresses addresses,
			symbol_chain_visitor *visit, void *context);

#endif
