// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/flow.h"

#include "symbol/blocks.h"

#define CALL_OPCODE 0xe8

/* Nothing is decoded: bytes that only look like a call hardly ever lead to the start of a block. */
static void mark_calls(struct symbol_flow *flow, uint64_t start)
{
	struct cursor code = object_bytes_at(flow->object, start), in = code;
	const uint8_t *file = flow->object->bytes.position;

	for (const uint8_t *call; in.left && (call = memchr(in.position, CALL_OPCODE, in.left));) {
		struct cursor operand;
		uint64_t target;

		cursor_bytes(&in, call + 1 - in.position);
		operand = in;
		target = cursor_signed_fixed(&operand, sizeof(int32_t));
		target += operand.position - code.position;
		if (target >= code.left)
			continue;
		target += code.position - file;
		flow->called[target / 8] |= 1 << target % 8;
	}
}

static bool is_called(void *context, uint64_t address)
{
	struct symbol_flow *flow = context;
	struct cursor bytes = object_bytes_at(flow->object, address);
	size_t offset = bytes.left ? bytes.position - flow->object->bytes.position : 0;

	if (!flow->called) {
		flow->called = xcalloc(flow->object->bytes.left / 8 + 1, 1);
		vector_for_each(load, &flow->object->loads)
			if (load->p_flags & PF_X)
				mark_calls(flow, load->p_vaddr);
	}
	return bytes.left && flow->called[offset / 8] >> offset % 8 & 1;
}

static struct symbol_block *block_at(const struct symbol_blocks *blocks, uint64_t address)
{
	size_t before = count_leading(i, blocks->list.count, blocks->list.items[i].end <= address);

	if (before == blocks->list.count || address < blocks->start)
		return NULL;
	return &blocks->list.items[before];
}

/* The block that @jump stays within its function to reach, or NULL. */
static struct symbol_block *follow(const struct symbol_blocks *blocks,
				   const struct symbol_block *from, const struct symbol_jump *jump)
{
	struct symbol_block *to = block_at(blocks, jump->target);

	if (!to || to->is_entry || to->symbol != from->symbol)
		return NULL;
	return jump->may_be_tail_call && jump->target <= to->start ? NULL : to;
}

/* Gives @function the block @first, and the free ones that it leads to. */
static void claim(const struct symbol_blocks *blocks, struct symbol_block *function,
		  struct symbol_block *first)
{
	AUTO_FREE VECTOR(struct symbol_block *) pending = {};

	first->function = function;
	vector_push(&pending, first);
	while (pending.count) {
		const struct symbol_block *block = pending.items[--pending.count];

		function->function_end = MAX(function->function_end, block->end);
		function->jumps_indirectly |= block->jumps_indirectly;
		for (size_t i = block->first_jump; i < block->first_jump + block->jump_count; i++) {
			struct symbol_block *next = follow(blocks, block, &blocks->jumps.items[i]);

			if (next && !next->function) {
				next->function = function;
				vector_push(&pending, next);
			}
		}
	}
}

static bool jumps_into(const struct symbol_blocks *blocks, const struct symbol_block *block,
		       const struct symbol_block *function)
{
	for (size_t i = block->first_jump; i < block->first_jump + block->jump_count; i++) {
		uint64_t target = blocks->jumps.items[i].target;
		const struct symbol_block *to = block_at(blocks, target);

		if (to && to->function == function && target > function->start)
			return true;
	}
	return false;
}

/*
 * Whether @block, to which no jump is seen to lead, belongs with @function before it: as a case of
 * its jump table, or as the way on from a call that does return.
 */
static bool goes_with(const struct symbol_blocks *blocks, const struct symbol_block *block,
		      const struct symbol_block *function)
{
	return (function->jumps_indirectly || block->is_after_call) && !block->is_entry &&
	       (block[-1].is_switch || block->start < function->function_end ||
		block->first_growth < 0 || jumps_into(blocks, block, function));
}

static void find_functions(const struct symbol_blocks *blocks)
{
	struct symbol_block *previous = NULL, *named = NULL;

	vector_for_each(block, &blocks->list) {
		if (block->has_symbol)
			named = block;
		if (!block->function && block->has_own_label && named)
			claim(blocks, named, block);
		else if (!block->function)
			claim(blocks,
			      previous && goes_with(blocks, block, previous) ? previous : block,
			      block);
		previous = block->function;
	}
}

static const struct symbol_blocks *trace(struct symbol_flow *flow, struct symbol_gap gap)
{
	struct symbol_blocks *blocks = xcalloc(1, sizeof(*blocks));

	symbol_blocks_init(blocks, &(struct symbol_sweep){ object_bytes_at(flow->object, gap.start),
							   gap.start, gap.end, flow->points,
							   is_called, flow });
	find_functions(blocks);
	return blocks;
}

/* From the last symbol at or before @address to the next. A label counts only at the start. */
static struct symbol divide_at_symbols(const struct symbol_table *points, struct symbol_gap gap,
				       uint64_t address)
{
	struct symbol found = { gap.start, gap.end };

	for (size_t i = symbol_table_count_before(points, gap.start);
	     i < points->symbols.count && points->symbols.items[i].start < found.end; i++) {
		const struct symbol *point = &points->symbols.items[i];

		if (point->rank >= SYMBOL_LABEL && point->start > gap.start)
			continue;
		if (point->start > address)
			found.end = point->start;
		else
			found = (struct symbol){ point->start, gap.end, point->name };
	}
	return found;
}

/* Only x86-64 code can be decoded, so in any other nothing shows how far a name reaches. */
static struct symbol find_undecoded(const struct symbol_table *points, struct symbol_gap gap,
				    uint64_t address)
{
	struct symbol found = divide_at_symbols(points, gap, address);

	if (found.start != address)
		found.name = NULL;
	return found;
}

struct symbol symbol_flow_find(struct symbol_flow *flow, struct symbol_gap gap, uint64_t address)
{
	const struct symbol_block *block;

	if (gap.is_function)
		return divide_at_symbols(flow->points, gap, address);
	if (flow->object->header.e_machine != EM_X86_64)
		return find_undecoded(flow->points, gap, address);
	block = block_at(map_get_or_put(&flow->gaps, gap.start, trace(flow, gap)), address);
	if (!block || address < block->start)
		return (struct symbol){ address, address };
	block = block->function;
	return (struct symbol){ block->start, block->function_end,
				block->has_symbol ? block->symbol->name : NULL };
}

void symbol_flow_deinit(struct symbol_flow *flow)
{
	map_for_each(slot, &flow->gaps)
		symbol_blocks_deinit(slot->value);
	map_free_values(&flow->gaps);
	free(flow->called);
}
