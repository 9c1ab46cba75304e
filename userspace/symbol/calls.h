/* SPDX-License-Identifier: GPL-2.0-only */
/* Which function the source calls at some places in an untrusted ELF file, by its DWARF's call sites. */
#ifndef SYMBOL_CALLS_H
#define SYMBOL_CALLS_H

#include "symbol/resolve.h"

/* The names are for symbol_function_has_name(). */
struct symbol_call {
	uint64_t offset; /* of the last byte of its instruction */
	const char *caller; /* folded ones have a call each at one offset */
	const char *callee;
};

struct symbol_calls {
	VECTOR(struct symbol_call) list; /* by offset */
	struct buffer reply; /* which the names point into */
};

/* Finds, in a sandbox, those at the request's offsets. There are none if that fails. */
void symbol_calls_init(struct symbol_calls *calls, const struct symbol_request *request);
void symbol_calls_deinit(struct symbol_calls *calls);

/* The number of the first call at @offset or after it. */
size_t symbol_calls_from(const struct symbol_calls *calls, uint64_t offset);

#endif
