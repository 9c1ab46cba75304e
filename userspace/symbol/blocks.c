// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/blocks.h"

#include "base/text.h"
#include "unwind/instruction.h"

/* How the code before an instruction leads to it. */
enum approach {
	APPROACH_NONE,
	APPROACH_DOUBTFUL, /* through padding, or from a call that may not return */
	APPROACH_SURE,
};

struct cutter {
	const struct symbol_sweep *sweep;
	struct symbol_blocks *blocks;
	uint64_t address;
	size_t next_point;
	const struct symbol *symbol; /* the last that started a block */
	enum approach approach;
	bool is_after_lone_call; /* the last block is one call, as to __stack_chk_fail() */
	bool has_frame; /* the last change to the stack made it grow */
};

/* NASM calls the label ".loop" in the function "f" "f.loop". */
static bool is_label_of(const struct symbol *label, const struct symbol *function)
{
	return function && text_starts_with(label->name, function->name) &&
	       label->name[strlen(function->name)] == '.';
}

static const struct symbol *peek_point(const struct cutter *cutter)
{
	const struct symbol_table *points = cutter->sweep->points;

	return cutter->next_point < points->symbols.count ?
		       &points->symbols.items[cutter->next_point] :
		       NULL;
}

static const struct symbol *take_point(struct cutter *cutter)
{
	const struct symbol *point = peek_point(cutter);

	if (!point || point->start != cutter->address)
		return NULL;
	cutter->next_point++;
	return point;
}

/* No instruction runs over a symbol, so data among the code cannot put the rest out of step. */
static struct cursor code_here(const struct cutter *cutter)
{
	const struct symbol_sweep *sweep = cutter->sweep;
	const struct symbol *point = peek_point(cutter);
	struct cursor code = cursor_from(sweep->code, cutter->address - sweep->start);

	code.left = MIN(code.left,
			MIN(point ? point->start : UINT64_MAX, sweep->end) - cutter->address);
	return code;
}

static struct symbol_block *last_block(const struct cutter *cutter)
{
	return &cutter->blocks->list.items[cutter->blocks->list.count - 1];
}

static void start_block(struct cutter *cutter, const struct symbol *symbol, bool is_entry)
{
	cutter->symbol = symbol ?: cutter->symbol;
	cutter->has_frame &= !is_entry;
	vector_push(&cutter->blocks->list,
		    (struct symbol_block){ .start = cutter->address,
					   .symbol = cutter->symbol,
					   .first_jump = cutter->blocks->jumps.count,
					   .has_symbol = symbol,
					   .is_entry = is_entry,
					   .is_after_call = cutter->is_after_lone_call });
}

/* A label that the code before it runs into is only a place in that code, unless it is called. */
static void start_block_if_due(struct cutter *cutter, const struct symbol *point)
{
	const struct symbol_sweep *sweep = cutter->sweep;
	bool is_own = point && is_label_of(point, cutter->symbol);
	bool is_called = !is_own && (point || cutter->approach != APPROACH_SURE) &&
			 sweep->is_called(sweep->context, cutter->address);

	if (point && !is_own &&
	    (point->rank < SYMBOL_LABEL || is_called || cutter->approach == APPROACH_NONE))
		start_block(cutter, point, true);
	else if (is_called || cutter->approach == APPROACH_NONE)
		start_block(cutter, NULL, is_called);
	last_block(cutter)->has_own_label |= is_own;
}

/* Positive if it makes the stack grow, negative if it may shrink it, and otherwise 0. */
static int64_t growth_of(const struct instruction *instruction)
{
	if (instruction->kind == INSTRUCTION_PUSH)
		return 1;
	if (instruction->kind == INSTRUCTION_GROW_STACK)
		return instruction->amount;
	return -(instruction->kind == INSTRUCTION_POP || instruction->kind == INSTRUCTION_LEAVE ||
		 instruction->operand == INSTRUCTION_SP);
}

static void follow_stack(struct cutter *cutter, const struct instruction *instruction)
{
	struct symbol_block *block = last_block(cutter);
	int64_t growth = growth_of(instruction);

	block->first_growth = block->first_growth ?: ORDER(growth, 0);
	if (growth || instruction_ends_flow(instruction))
		cutter->has_frame = growth > 0;
}

static void add_instruction(struct cutter *cutter, const struct instruction *instruction)
{
	struct symbol_block *block = last_block(cutter);

	block->end = cutter->address + instruction->size;
	block->jumps_indirectly |= instruction->kind == INSTRUCTION_INDIRECT_JUMP;
	block->is_switch = block->jumps_indirectly && cutter->has_frame;
	if (instruction->kind == INSTRUCTION_BRANCH || instruction->kind == INSTRUCTION_JUMP) {
		vector_push(&cutter->blocks->jumps,
			    (struct symbol_jump){ block->end + instruction->amount,
						  instruction->kind == INSTRUCTION_JUMP &&
							  !cutter->has_frame });
		block->jump_count++;
	}
	follow_stack(cutter, instruction);
}

static enum approach approach_after(const struct instruction *instruction, struct cursor code)
{
	if (instruction_ends_flow(instruction) || instruction_is_breakpoint(code))
		return APPROACH_NONE;
	if (instruction_is_call(instruction) || instruction->kind == INSTRUCTION_PADDING)
		return APPROACH_DOUBTFUL;
	return APPROACH_SURE;
}

/* Some linkers pad with zeros. */
static struct instruction decode(const struct cutter *cutter, struct cursor code)
{
	if (cutter->approach == APPROACH_NONE && code_starts_with(code, "\0"))
		return (struct instruction){ .kind = INSTRUCTION_PADDING, .size = 1 };
	return instruction_decode(code);
}

static void step(struct cutter *cutter)
{
	const struct symbol *point = take_point(cutter);
	struct cursor code = code_here(cutter);
	struct instruction instruction = decode(cutter, code);

	if (point || cutter->approach != APPROACH_NONE || instruction.kind != INSTRUCTION_PADDING) {
		start_block_if_due(cutter, point);
		add_instruction(cutter, &instruction);
		cutter->is_after_lone_call = instruction_is_call(&instruction) &&
					     !last_block(cutter)->is_entry &&
					     !last_block(cutter)->is_after_call &&
					     last_block(cutter)->start == cutter->address;
		cutter->approach = cutter->is_after_lone_call ? APPROACH_NONE :
								approach_after(&instruction, code);
	}
	cutter->address += instruction.size;
}

void symbol_blocks_init(struct symbol_blocks *blocks, const struct symbol_sweep *sweep)
{
	struct cutter cutter = { sweep, blocks, sweep->start,
				 symbol_table_count_before(sweep->points, sweep->start) };

	*blocks = (struct symbol_blocks){ .start = sweep->start };
	while (cutter.address < sweep->end && cutter.address - sweep->start < sweep->code.left)
		step(&cutter);
}

void symbol_blocks_deinit(struct symbol_blocks *blocks)
{
	vector_deinit(&blocks->list);
	vector_deinit(&blocks->jumps);
}
