// SPDX-License-Identifier: GPL-2.0-only
#include "driver/stack/walk_env.h"

#include <linux/string.h>

#include "driver/code/code_map.h"
#include "driver/code/rows.h"
#include "driver/stack/stack_state.h"

/* sub $8,%rsp; call *%rcx; add $8,%rsp; ret */
#define TRAMPOLINE "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3"
#define TRAMPOLINE_CALL 4
#define TRAMPOLINE_RETURN 10

const struct sampdrv_code_map sampdrv_only_frame_pointers = { .salt = 1 };

unsigned long sampdrv_walk_read(void *buffer, u64 address, unsigned long size)
{
	return sampdrv_stack_read(container_of(buffer, struct sampdrv_stack, walker.window), buffer,
				  address, size);
}

/*
 * Generated code has no table. Python's perf trampolines may set up no frame either, which would
 * have every stack through them copied, so they are recognised by their bytes.
 */
static bool find_generated_rule(struct sampdrv_stack *stack, u64 start, u64 address,
				struct sampdrv_rule *rule)
{
	u32 offset = min_t(u64, address - start, TRAMPOLINE_RETURN);
	u8 code[2 * sizeof(TRAMPOLINE)] = {};
	const u8 *guess = code;

	/* Give no rule if the code cannot be read, since a guess would stay in the cache. */
	if (sampdrv_stack_read(stack, code, address - offset, sizeof(code)) <= offset)
		return false;
	*rule = (struct sampdrv_rule){ .kind = SAMPDRV_RULE_NONE };
	for (; memcmp(guess, TRAMPOLINE, strlen(TRAMPOLINE)); guess++) {
		if (!offset--)
			return true;
	}
	*rule = (struct sampdrv_rule){
		.kind = SAMPDRV_RULE_SP,
		.words = offset >= TRAMPOLINE_CALL && offset < TRAMPOLINE_RETURN ? 2 : 1,
	};
	return true;
}

bool sampdrv_walk_find_rule(struct sampdrv_walker *walker, const void *code, u64 address,
			    struct sampdrv_rule *rule)
{
	const struct sampdrv_range *range = sampdrv_code_map_find(code, address);
	const struct sampdrv_loaded_table *table;

	if (!range) {
		*rule = (struct sampdrv_rule){ .kind = SAMPDRV_RULE_FRAME_POINTER };
		return code == &sampdrv_only_frame_pointers;
	}
	if (!range->file)
		return find_generated_rule(container_of(walker, struct sampdrv_stack, walker),
					   range->start, address, rule);
	/* Pairs with rcu_assign_pointer() in bind(). */
	table = rcu_dereference_sched(range->file->table);
	if (table)
		*rule = sampdrv_rows_search(table->rows, table->row_count, address - range->bias);
	return table;
}

bool sampdrv_walk_is_code(const void *code, u64 address)
{
	return sampdrv_code_map_find(code, address);
}

bool sampdrv_walk_may_copy(const void *code)
{
	return code != &sampdrv_only_frame_pointers;
}

u64 sampdrv_walk_r14(struct sampdrv_walker *walker)
{
	const struct sampdrv_stack *stack = container_of(walker, struct sampdrv_stack, walker);

	return stack->user_regs->r14;
}
