// SPDX-License-Identifier: GPL-2.0-only
#include "driver/code/rows.h"

static bool is_valid(struct sampdrv_rule rule)
{
	if (rule.kind >= SAMPDRV_RULE_FAR_SP)
		return rule.kind > SAMPDRV_RULE_FAR_SP;
	if (rule.kind == SAMPDRV_RULE_SP || rule.kind == SAMPDRV_RULE_BP)
		return rule.words;
	if (rule.kind == SAMPDRV_RULE_SAVED_CONTEXT)
		return true;
	if (rule.kind == SAMPDRV_RULE_MOVABLE_STACK)
		return !rule.saved_bp || rule.saved_bp == 2;
	return rule.kind <= SAMPDRV_RULE_NEEDS_REGISTERS && !rule.words && !rule.saved_bp;
}

bool sampdrv_rows_are_valid(const struct sampdrv_row *rows, __u32 count)
{
	__u32 i;

	for (i = 0; i < count; i++) {
		if (!is_valid(rows[i].rule) || (i && rows[i].offset <= rows[i - 1].offset))
			return false;
	}
	return count;
}

struct sampdrv_rule sampdrv_rows_search(const struct sampdrv_row *rows, __u32 count, __u64 offset)
{
	if (offset < rows->offset)
		return (struct sampdrv_rule){ .kind = SAMPDRV_RULE_NONE };
	while (count > 1) {
		__u32 half = count / 2;

		rows = rows[half].offset <= offset ? rows + half : rows;
		count -= half;
	}
	return rows->rule;
}
