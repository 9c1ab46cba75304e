// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/table.h"

#include "base/cursor.h"

static const struct unwind_row only_row;
static const struct unwind_rule no_rule;

const struct unwind_table unwind_table_none = { { 1, 1, 0 }, &only_row, &no_rule };

struct unwind_rule unwind_stack_rule(int32_t size, int32_t saved_bp, enum unwind_place_kind others)
{
	struct unwind_rule rule = { UNWIND_PLACES,
				    .cfa = { UNWIND_REGISTER, SAMPDRV_REGISTER_SP, 0, size } };

	for (size_t i = 0; i < UNWIND_SAVED_COUNT; i++)
		rule.saved[i].kind = i == UNWIND_SAVED_SP ? UNWIND_SAME : others;
	rule.saved[UNWIND_SAVED_BP] = (struct unwind_place){ saved_bp ? UNWIND_AT_CFA : UNWIND_SAME,
							     .value = -saved_bp };
	rule.saved[UNWIND_SAVED_IP] = (struct unwind_place){ UNWIND_AT_CFA,
							     .value = -(int)sizeof(uint64_t) };
	return rule;
}

static bool place_is_valid(const struct unwind_table *table, const struct unwind_place *place)
{
	switch (place->kind) {
	case UNWIND_SAME:
	case UNWIND_UNDEFINED:
		return !place->base && !place->size && !place->value;
	case UNWIND_AT_CFA:
	case UNWIND_CFA:
		return !place->base && !place->size;
	case UNWIND_REGISTER:
		return place->base < SAMPDRV_REGISTER_COUNT && !place->size;
	case UNWIND_AT_EXPRESSION:
	case UNWIND_EXPRESSION:
		return !place->base && place->size && place->size <= UNWIND_MAX_EXPRESSION_SIZE &&
		       place->value >= 0 &&
		       (uint32_t)place->value + place->size <= table->header.expressions_size;
	default:
		return false;
	}
}

static bool rule_is_valid(const struct unwind_table *table, const struct unwind_rule *rule)
{
	const struct unwind_rule bare = { rule->kind,
					  .cfa.value = rule->kind >= UNWIND_FRAMELESS_SWITCH ?
							       rule->cfa.value :
							       0,
					  .flags = rule->flags & UNWIND_BP_MAY_BE_STALE };

	if (rule->kind != UNWIND_PLACES)
		return rule->kind <= UNWIND_RUN_BY_SWITCHER && !memcmp(rule, &bare, sizeof(*rule));
	for (size_t i = 0; i < UNWIND_SAVED_COUNT; i++)
		if (!place_is_valid(table, &rule->saved[i]))
			return false;
	return (rule->cfa.kind == UNWIND_REGISTER || rule->cfa.kind == UNWIND_EXPRESSION) &&
	       place_is_valid(table, &rule->cfa);
}

static bool is_valid(const struct unwind_table *table)
{
	const struct unwind_header *header = &table->header;

	for (size_t i = 0; i < header->row_count; i++)
		if (table->rows[i].rule >= header->rule_count ||
		    (i && table->rows[i].offset <= table->rows[i - 1].offset))
			return false;
	for (size_t i = 0; i < header->rule_count; i++)
		if (!rule_is_valid(table, &table->rules[i]))
			return false;
	return header->row_count && header->row_count <= SAMPDRV_MAX_TABLE_ROWS;
}

bool unwind_table_init(struct unwind_table *table, const void *bytes, size_t size)
{
	struct cursor in = cursor_over(bytes, size);

	cursor_copy(&in, &table->header, sizeof(table->header));
	table->rows = cursor_bytes(&in, table->header.row_count * sizeof(*table->rows));
	table->rules = cursor_bytes(&in, table->header.rule_count * sizeof(*table->rules));
	table->expressions = cursor_bytes(&in, table->header.expressions_size);
	if (!in.failed && !in.left && !((uintptr_t)bytes % sizeof(uint32_t)) && is_valid(table))
		return true;
	*table = unwind_table_none;
	return false;
}

const struct unwind_rule *unwind_table_find(const struct unwind_table *table, uint64_t offset)
{
	const struct unwind_row *row = table->rows;

	if (offset < row->offset)
		return &no_rule;
	for (size_t count = table->header.row_count; count > 1; count -= count / 2)
		if (row[count / 2].offset <= offset)
			row += count / 2;
	return &table->rules[row->rule];
}
