/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Functions that a linker or a compiler folded into one, since their code was the same. Their
 * symbols look like the aliases of one function. DWARF tells the two apart, as only a function has a
 * definition; without it, the names and the linker do. For use inside a sandbox.
 */
#ifndef SYMBOL_FOLDS_H
#define SYMBOL_FOLDS_H

#include "symbol/units.h"

/* A zeroed set is empty. */
struct symbol_folds {
	struct map by_start; /* each is a struct strings: two or more functions' names, in order */
};

/* Finds those that have any of @addresses. It reads @units, if not NULL, only where in doubt. */
void symbol_folds_find(struct symbol_folds *folds, struct symbol_file *file,
		       struct symbol_units *units, struct symbol_addresses addresses);
void symbol_folds_deinit(struct symbol_folds *folds);

/* The name of the row for all of @functions, to be freed. */
NEVER_NULL char *symbol_fold_label(const struct strings *functions);

#endif
