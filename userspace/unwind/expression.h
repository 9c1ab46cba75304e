/* SPDX-License-Identifier: GPL-2.0-only */
/* The DWARF expressions of unwind rules, evaluated in a copy of the stack. The work is bounded. */
#ifndef UNWIND_EXPRESSION_H
#define UNWIND_EXPRESSION_H

#include "base/cursor.h"
#include "uapi/sampdrv_stack.h"

#define UNWIND_MAX_EXPRESSION_STEPS 256
#define UNWIND_MAX_EXPRESSION_DEPTH 32

/* Where a function below does not return this, it returns why the walk cannot go on. */
#define UNWIND_OK SAMPDRV_STACK_LEAF_ONLY

/* Code may keep data this far below rsp. */
#define UNWIND_RED_ZONE 128

/* A task's memory, while it is as it was at the sample. */
struct unwind_memory {
	bool (*read)(struct unwind_memory *memory, uint64_t address, void *out, size_t size);
};

/* What is known in one frame. */
struct unwind_state {
	const struct sampdrv_stack_copy *copy;
	uint64_t registers[SAMPDRV_REGISTER_COUNT];
	uint32_t known; /* a bit for each register */
	struct unwind_memory *memory; /* or NULL */
};

static inline enum sampdrv_stack_end unwind_register(const struct unwind_state *state,
						     uint64_t number, uint64_t *value)
{
	if (number >= SAMPDRV_REGISTER_COUNT || !(state->known >> number & 1))
		return SAMPDRV_STACK_NO_RULE;
	*value = state->registers[number];
	return UNWIND_OK;
}

enum sampdrv_stack_end unwind_read_outside(const struct unwind_state *state, uint64_t address,
					   void *out, size_t size);

static inline enum sampdrv_stack_end unwind_read(const struct unwind_state *state, uint64_t address,
						 void *out, size_t size)
{
	const struct sampdrv_stack_copy *copy = state->copy;
	uint64_t offset = address - copy->start;

	if (unlikely(offset > copy->size || size > copy->size - offset))
		return unwind_read_outside(state, address, out, size);
	memcpy(out, (const uint8_t *)(copy + 1) + offset, size);
	return UNWIND_OK;
}

/*
 * The expression starts with *@cfa on its stack, or with nothing if @cfa is NULL. One that is
 * malformed, passes a limit or needs an unknown register gives SAMPDRV_STACK_NO_RULE.
 */
enum sampdrv_stack_end unwind_evaluate(const struct unwind_state *state, struct cursor expression,
				       const uint64_t *cfa, uint64_t *value);

#endif
