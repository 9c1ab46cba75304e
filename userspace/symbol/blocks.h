/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The first step of flow.h: a linear sweep that cuts x86-64 code into blocks. A block is a run of
 * instructions of which each may fall through to the next. Unlike a compiler's basic block, it may
 * contain branches and be entered in the middle.
 */
#ifndef SYMBOL_BLOCKS_H
#define SYMBOL_BLOCKS_H

#include "base/cursor.h"
#include "symbol/table.h"

struct symbol_jump {
	uint64_t target;
	bool may_be_tail_call; /* it has no condition, and the stack may be as the caller left it */
};

struct symbol_block {
	uint64_t start; /* after any padding */
	uint64_t end;
	const struct symbol *symbol; /* the last to start this block or an earlier one, or NULL */
	size_t first_jump;
	size_t jump_count;
	bool has_symbol; /* that symbol starts this very block */
	bool has_own_label; /* it has a label whose name says that it is part of that symbol */
	bool is_entry; /* it has a symbol, or is called */
	bool is_after_call; /* the block before it is only a call, which is likely not to return */
	bool jumps_indirectly;
	bool is_switch; /* it jumps indirectly with a frame on the stack, so not as a tail call */
	int first_growth; /* the sign of its first change to the size of the stack */
	/* These are left for flow.c to fill in. */
	struct symbol_block *function; /* the block that starts its function */
	uint64_t function_end; /* set only in the block that starts the function */
};

struct symbol_blocks {
	uint64_t start;
	VECTOR(struct symbol_block) list; /* in order */
	VECTOR(struct symbol_jump) jumps;
};

/* The code to cut. @is_called says whether some call in the file leads to an address. */
struct symbol_sweep {
	struct cursor code; /* from @start on */
	uint64_t start;
	uint64_t end;
	const struct symbol_table *points; /* symbols without a size */
	bool (*is_called)(void *context, uint64_t address);
	void *context;
};

void symbol_blocks_init(struct symbol_blocks *blocks, const struct symbol_sweep *sweep);
void symbol_blocks_deinit(struct symbol_blocks *blocks);

#endif
