/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds which function the source calls at some call instructions of an untrusted ELF file, from
 * the call sites in its DWARF. This tells apart functions that were folded into one (see folds.h).
 */
#ifndef SYMBOL_CALLS_H
#define SYMBOL_CALLS_H

#include "symbol/resolve.h"

/* Compare these names with symbol_function_has_name(), since DWARF may give them bare. */
struct symbol_call {
	uint64_t offset; /* of the last byte of its instruction */
	const char *caller; /* folded callers each have a call at the same offset */
	const char *callee;
};

struct symbol_calls {
	VECTOR(struct symbol_call) list; /* by offset */
	struct buffer reply; /* which the names point into */
};

/* Finds the calls at the request's offsets, in a sandbox. The list is empty if that fails. */
void symbol_calls_init(struct symbol_calls *calls, const struct symbol_request *request);
void symbol_calls_deinit(struct symbol_calls *calls);

/* The number of the first call at @offset or after it. */
size_t symbol_calls_from(const struct symbol_calls *calls, uint64_t offset);

#endif
