// SPDX-License-Identifier: GPL-2.0-only
/* A table as the driver takes it. The driver follows only rsp, rbp and rip from frame to frame. */
#include <dwarf.h>

#include "base/cursor.h"
#include "unwind/table.h"

#define WORD 8
#define MAX_FAR_WORDS ((UINT8_MAX - SAMPDRV_RULE_FAR_SP) << 16 | UINT16_MAX)

static bool is_followed(uint64_t number)
{
	return number == SAMPDRV_REGISTER_SP || number == SAMPDRV_REGISTER_BP ||
	       number == SAMPDRV_REGISTER_IP;
}

/* Passes the operands of one operation, and returns the register that it reads, or else rsp. */
static uint64_t take_operation(struct cursor *in)
{
	uint64_t number = SAMPDRV_REGISTER_SP;
	uint8_t operation = cursor_u8(in);

	switch (operation) {
	case DW_OP_reg0 ... DW_OP_reg31:
		return operation - DW_OP_reg0;
	case DW_OP_regx:
		return cursor_varint(in);
	case DW_OP_breg0 ... DW_OP_breg31:
	case DW_OP_bregx:
		number = operation == DW_OP_bregx ? cursor_varint(in) :
						    (uint64_t)operation - DW_OP_breg0;
		/* fall through */
	case DW_OP_constu:
	case DW_OP_consts:
	case DW_OP_plus_uconst:
		cursor_varint(in);
		break;
	case DW_OP_const1u ... DW_OP_const8s:
		cursor_bytes(in, 1U << (operation - DW_OP_const1u) / 2);
		break;
	case DW_OP_pick:
	case DW_OP_deref_size:
		cursor_bytes(in, sizeof(uint8_t));
		break;
	case DW_OP_skip:
	case DW_OP_bra:
		cursor_bytes(in, sizeof(int16_t));
		break;
	case DW_OP_addr:
		cursor_bytes(in, WORD);
		break;
	}
	return number;
}

static bool needs_registers(const struct unwind_table *table, const struct unwind_place *place)
{
	if (place->kind != UNWIND_EXPRESSION && place->kind != UNWIND_AT_EXPRESSION)
		return place->kind == UNWIND_REGISTER && !is_followed(place->base);
	for (struct cursor in = cursor_over(table->expressions + place->value, place->size);
	     in.left;)
		if (!is_followed(take_operation(&in)))
			return true;
	return false;
}

/* @bytes as a number of words from 1 to @limit, or else 0. */
static uint32_t words_in(int64_t bytes, int64_t limit)
{
	return bytes > 0 && !(bytes % WORD) && bytes / WORD <= limit ? bytes / WORD : 0;
}

static struct sampdrv_rule simplify_places(const struct unwind_table *table,
					   const struct unwind_rule *rule)
{
	const struct unwind_place *cfa = &rule->cfa, *bp = &rule->saved[UNWIND_SAVED_BP];
	const struct unwind_place *sp = &rule->saved[UNWIND_SAVED_SP];
	const struct unwind_place *ip = &rule->saved[UNWIND_SAVED_IP];
	bool from_sp = cfa->base == SAMPDRV_REGISTER_SP;
	uint32_t words = words_in(cfa->value, from_sp ? MAX_FAR_WORDS : UINT16_MAX);
	struct sampdrv_rule simple = {
		.words = words,
		.kind = words > UINT16_MAX ? SAMPDRV_RULE_FAR_SP + (words >> 16) :
			from_sp		   ? SAMPDRV_RULE_SP :
					     SAMPDRV_RULE_BP,
		.saved_bp = bp->kind == UNWIND_AT_CFA ? words_in(-(int64_t)bp->value, UINT8_MAX) :
							0,
	};

	if (needs_registers(table, cfa) || needs_registers(table, bp) ||
	    needs_registers(table, sp) || needs_registers(table, ip))
		return (struct sampdrv_rule){ .kind = SAMPDRV_RULE_NEEDS_REGISTERS };
	if (cfa->kind != UNWIND_REGISTER || cfa->base == SAMPDRV_REGISTER_IP || !words ||
	    ip->kind != UNWIND_AT_CFA || ip->value != -WORD ||
	    (sp->kind != UNWIND_SAME && (sp->kind != UNWIND_CFA || sp->value)) ||
	    (bp->kind != UNWIND_SAME && !simple.saved_bp))
		return (struct sampdrv_rule){ .kind = SAMPDRV_RULE_BEYOND };
	return simple;
}

static struct sampdrv_rule simplify(const struct unwind_table *table,
				    const struct unwind_rule *rule)
{
	static const uint8_t kinds[] = {
		[UNWIND_NONE] = SAMPDRV_RULE_NONE,
		[UNWIND_FRAME_POINTER] = SAMPDRV_RULE_FRAME_POINTER,
		[UNWIND_OTHER_STACK] = SAMPDRV_RULE_OTHER_STACK,
		[UNWIND_SIGNAL] = SAMPDRV_RULE_SIGNAL,
		[UNWIND_OUTERMOST] = SAMPDRV_RULE_OUTERMOST,
		[UNWIND_FRAMELESS_SWITCH] = SAMPDRV_RULE_BEYOND,
		[UNWIND_CALLS_SWITCHER] = SAMPDRV_RULE_NONE,
		[UNWIND_RUN_BY_SWITCHER] = SAMPDRV_RULE_NONE,
	};

	if (rule->kind == UNWIND_SAVED_CONTEXT)
		return (struct sampdrv_rule){ rule->cfa.value >> 8, SAMPDRV_RULE_SAVED_CONTEXT,
					      rule->cfa.value };
	if (rule->kind == UNWIND_MOVABLE_STACK)
		return (struct sampdrv_rule){ rule->cfa.value & UNWIND_MOVABLE_WORDS,
					      SAMPDRV_RULE_MOVABLE_STACK,
					      rule->cfa.value & UNWIND_MOVABLE_HAS_FRAME ? 2 : 0 };
	return rule->kind == UNWIND_PLACES ? simplify_places(table, rule) :
					     (struct sampdrv_rule){ .kind = kinds[rule->kind] };
}

struct sampdrv_row *unwind_table_for_driver(const struct unwind_table *table, size_t *row_count)
{
	AUTO_FREE struct sampdrv_rule *rules = xcalloc(table->header.rule_count, sizeof(*rules));
	struct sampdrv_row *rows = xreallocarray(NULL, table->header.row_count, sizeof(*rows));
	size_t count = 0;

	for (size_t i = 0; i < table->header.rule_count; i++)
		rules[i] = simplify(table, &table->rules[i]);
	for (size_t i = 0; i < table->header.row_count; i++) {
		const struct sampdrv_rule *rule = &rules[table->rows[i].rule];

		if (!count || memcmp(rule, &rows[count - 1].rule, sizeof(*rule)) != 0)
			rows[count++] = (struct sampdrv_row){ table->rows[i].offset, *rule };
	}
	*row_count = count;
	return rows;
}
