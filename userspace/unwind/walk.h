/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The collector's stack walker. It finishes the walks that the driver could not, and does all of
 * them for the driverless sampler. It works on a copy of the stack, and can use all of DWARF.
 * Tables and stacks come from containers and may be hostile, so the work is bounded.
 */
#ifndef UNWIND_WALK_H
#define UNWIND_WALK_H

#include "unwind/expression.h"
#include "unwind/frame.h"

enum unwind_finding {
	UNWIND_FOUND,
	UNWIND_NO_CODE, /* nothing executable is mapped there */
	UNWIND_NO_TABLE, /* not yet, or not at all */
};

/* The code of one address space. */
struct unwind_code {
	enum unwind_finding (*find)(struct unwind_code *code, uint64_t address,
				    const struct unwind_table **table, uint64_t *offset);
	/* What lookahead.h finds at @address; an unknown frame if the code cannot be read. */
	struct frame (*look_ahead)(struct unwind_code *code, uint64_t address);
};

/* What there is of a stack. */
struct unwind_source {
	const struct sampdrv_stack_copy *copy; /* its bytes follow it */
	const uint64_t *chain; /* see struct sampdrv_stack_copy */
	size_t chain_depth;
	struct unwind_memory *memory; /* for what the copy lacks; or NULL */
};

/* From the leaf, with addresses as uapi/sampdrv_stack.h defines them. */
struct unwind_frames {
	size_t depth;
	uint64_t addresses[SAMPDRV_MAX_USER_DEPTH];
};

/*
 * Appends the callers of the last of @frames, whose state is the copy's. An address where there is
 * no code is not appended. SAMPDRV_STACK_NO_TABLE means that the last frame's table was not found.
 */
enum sampdrv_stack_end unwind_walk(const struct unwind_source *source, struct unwind_code *code,
				   struct unwind_frames *frames);

#endif
