/* SPDX-License-Identifier: GPL-2.0-only */
/* Turning symbols into the names that programmers wrote. */
#ifndef SYMBOL_DEMANGLE_H
#define SYMBOL_DEMANGLE_H

#include "base/memory.h"

/*
 * A C++ or Rust symbol as c++filt shows it, and any other as it is; to be freed. A suffix such as
 * "@plt" stays, but the default version's "@@VERSION" goes.
 */
NEVER_NULL char *symbol_demangle(const char *symbol);

/*
 * The function that @symbol is, or is a part or a copy of; to be freed. This is symbol_demangle()
 * without what changes from build to build: Rust's hashes, and suffixes such as ".isra.0".
 */
NEVER_NULL char *symbol_function_name(const char *symbol);

/*
 * symbol_function_name() for callers outside a sandbox: it starts one for each mangled symbol. Each
 * takes one from *@allowance, and a failure takes all. With none left, symbols stay mangled.
 */
NEVER_NULL char *symbol_function_name_sandboxed(const char *symbol, unsigned int *allowance);

/* Whether @name, from DWARF, means @function. DWARF may omit the scope and the parameters. */
bool symbol_function_has_name(const char *function, const char *name);

static inline bool symbol_is_mangled(const char *symbol)
{
	return symbol[0] == '_' && (symbol[1] == 'R' || symbol[1] == 'Z');
}

#endif
