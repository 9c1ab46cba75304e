/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of walk.h share. A step returns UNWIND_OK once the state is that of the caller. */
#ifndef UNWIND_WALK_PARTS_H
#define UNWIND_WALK_PARTS_H

#include "unwind/walk.h"

#define WORD 8ULL
#define PAGE 4096

#define BP SAMPDRV_REGISTER_BP
#define SP SAMPDRV_REGISTER_SP
#define IP SAMPDRV_REGISTER_IP

struct walk {
	struct unwind_state state;
	const struct unwind_source *source;
	struct unwind_code *code;
	struct unwind_frames *frames;
	const struct unwind_table *table;
	uint64_t offset; /* of the frame, in its table */
	const struct unwind_rule *rule;
	struct unwind_rule traced; /* room for a rule that no table has */
	bool interrupted; /* the frame was not calling */
	bool has_switched; /* to a stack other than the copy's */
	size_t next_link; /* 0 until the walk has left memory for the chain */
	size_t scanned_words;
	size_t sure_depth; /* if not 0, the frames beyond it hold only if they lead to a root */
	uint64_t bias; /* in a switch of stack: an address less its offset in the table */
};

static inline bool walk_is_code(struct walk *walk, uint64_t address)
{
	const struct unwind_table *table;
	uint64_t offset;

	return (int64_t)address > PAGE &&
	       walk->code->find(walk->code, address, &table, &offset) != UNWIND_NO_CODE;
}

/* walk.c */
enum sampdrv_stack_end walk_step_by_places(struct walk *walk);
enum sampdrv_stack_end walk_enter_caller(struct walk *walk, uint64_t sp, uint64_t ip);

/* walk_links.c: steps by frame pointers, in memory or else in the chain. */
enum sampdrv_stack_end walk_follow_link(struct walk *walk);
enum sampdrv_stack_end walk_step_in_chain(struct walk *walk);

/* Whether the rule of the frame, which has places, shows that rbp points to it. */
bool walk_has_link(const struct walk *walk);

/* walk_switch.c: a step from one stack to another, by any of the four kinds of rule for that. */
enum sampdrv_stack_end walk_step_across_switch(struct walk *walk);

/* walk_unruled.c */
enum sampdrv_stack_end walk_step_without_rule(struct walk *walk);

/* Whether the return address below @cfa, which is 0, is one that a fiber was given to end on. */
bool walk_is_at_top(struct walk *walk, uint64_t cfa);

#endif
