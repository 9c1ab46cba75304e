/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds functions that a linker or a compiler folded into one because their code was identical
 * (ICF). Their symbols share an address, just as the aliases of a single function do. DWARF tells
 * the two cases apart, since each real function has a definition and an alias has none. Without
 * DWARF, the names and the kind of linker decide. For use inside a sandbox.
 */
#ifndef SYMBOL_FOLDS_H
#define SYMBOL_FOLDS_H

#include "symbol/units.h"

/* A zeroed set is empty. */
struct symbol_folds {
	struct map by_start; /* each is a struct strings: two or more functions' names, in order */
};

/* Finds the folds that hold any of @addresses. @units may be NULL, and is read only if needed. */
void symbol_folds_find(struct symbol_folds *folds, struct symbol_file *file,
		       struct symbol_units *units, struct symbol_addresses addresses);
void symbol_folds_deinit(struct symbol_folds *folds);

/* The name of the row for all of @functions, to be freed. */
NEVER_NULL char *symbol_fold_label(const struct strings *functions);

#endif
