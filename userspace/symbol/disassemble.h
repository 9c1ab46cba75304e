/* SPDX-License-Identifier: GPL-2.0-only */
/* The instructions of functions in an untrusted ELF file, decoded in a sandbox. */
#ifndef SYMBOL_DISASSEMBLE_H
#define SYMBOL_DISASSEMBLE_H

#include "symbol/resolve.h"

/* In a function larger than this, only the instructions at the request's offsets are decoded. */
#define SYMBOL_MAX_LISTED_SIZE (1 << 20)

struct symbol_instruction {
	uint64_t offset;
	uint64_t address;
	const char *text; /* in Intel's syntax */
};

struct symbol_listing {
	char *problem; /* why there are no instructions, or NULL */
	VECTOR(struct symbol_instruction) instructions;
	struct buffer reply; /* which the texts point into */
};

/*
 * Lists, in order, all of each function that one of the request's offsets lies in. Those must rise,
 * and each is known to start an instruction. The request's `sources` is ignored.
 */
void symbol_disassemble(const struct symbol_request *request, struct symbol_listing *listing);
void symbol_listing_deinit(struct symbol_listing *listing);

#endif
