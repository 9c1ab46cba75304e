/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A file's unwind table says, for each offset in its code, how to find the calling frame. It is
 * compiled from DWARF and other sources by a sandboxed parser, so it is one run of bytes that is
 * validated on arrival: a header, rows that map offsets to rules, the rules, and their DWARF
 * expressions. The driver gets a simpler form, and copies the stack for the collector wherever
 * that form is not enough.
 */
#ifndef UNWIND_TABLE_H
#define UNWIND_TABLE_H

#include "base/buffer.h"
#include "uapi/sampdrv_stack.h"

#define UNWIND_MAX_EXPRESSION_SIZE 256

enum unwind_place_kind {
	UNWIND_SAME = 0, /* for the stack pointer, the CFA */
	UNWIND_UNDEFINED,
	UNWIND_AT_CFA, /* in memory, at the CFA plus `value` */
	UNWIND_CFA, /* the CFA plus `value` */
	UNWIND_REGISTER, /* `base` plus `value` */
	UNWIND_AT_EXPRESSION, /* in memory, where the expression says */
	UNWIND_EXPRESSION,
};

/* Where a value is to be had. Unused fields are 0. */
struct unwind_place {
	uint8_t kind; /* enum unwind_place_kind */
	uint8_t base; /* below SAMPDRV_REGISTER_COUNT */
	uint16_t size; /* of a DWARF expression */
	int32_t value; /* for an expression, where it starts among the table's */
};

/* The registers that outlast a call: rbx, rbp, rsp, r12 to r15, and the return address. */
#define UNWIND_SAVED_COUNT 8
#define UNWIND_SAVED_REGISTERS 3, 6, 7, 12, 13, 14, 15, 16

/* Where some of them are in that list. */
#define UNWIND_SAVED_BP 1
#define UNWIND_SAVED_SP 2
#define UNWIND_SAVED_R14 5
#define UNWIND_SAVED_IP 7

enum unwind_rule_kind {
	UNWIND_NONE = 0,
	UNWIND_PLACES, /* the CFA and the saved registers are where the rule's places say */
	UNWIND_FRAME_POINTER, /* this and the rest: see enum sampdrv_rule_kind */
	UNWIND_OTHER_STACK,
	UNWIND_SIGNAL,
	UNWIND_OUTERMOST,
	UNWIND_FRAMELESS_SWITCH, /* as UNWIND_OTHER_STACK, but rbp is the caller's */
	UNWIND_SAVED_CONTEXT, /* the bytes of the CFA's `value` are its path, from the highest */
	UNWIND_MOVABLE_STACK, /* that value is the driver's `words`, and the flags below */
	/* These two recover a caller that a frameless switch hides. The value is where it calls that. */
	UNWIND_CALLS_SWITCHER, /* this instruction calls the hidden function */
	UNWIND_RUN_BY_SWITCHER, /* this is the closure that the hidden function passed */
};

#define UNWIND_MOVABLE_WORDS 0xffff
#define UNWIND_MOVABLE_HAS_FRAME 0x10000 /* it has pushed rbp */

/* No code lies beyond this, and the last two kinds have their rows this far above their code. */
#define UNWIND_CALL_SITES 0x80000000U

#define UNWIND_THREAD_REGISTER_BIT (1U << SAMPDRV_REGISTER_R14)

/* rbp points to the frame, though its CFA is counted from rsp. */
#define UNWIND_KEEPS_FRAME_POINTER (1U << 0)
/* The goroutine's stack may have been moved under this code, and rbp then points into the old one. */
#define UNWIND_BP_MAY_BE_STALE (1U << 1)

struct unwind_rule {
	uint32_t kind; /* enum unwind_rule_kind */
	struct unwind_place cfa; /* UNWIND_REGISTER or UNWIND_EXPRESSION */
	struct unwind_place saved[UNWIND_SAVED_COUNT];
	uint32_t flags;
};

/*
 * The rule for a CFA @size bytes above rsp. The caller's rbp is @saved_bp bytes below that, or in
 * rbp if 0. @others is UNWIND_SAME or UNWIND_UNDEFINED, for the other registers.
 */
struct unwind_rule unwind_stack_rule(int32_t size, int32_t saved_bp, enum unwind_place_kind others);

/* As in struct sampdrv_row. */
struct unwind_row {
	uint32_t offset;
	uint32_t rule;
};

struct unwind_header {
	uint32_t row_count; /* at least 1 */
	uint32_t rule_count;
	uint32_t expressions_size;
};

struct unwind_table {
	struct unwind_header header;
	const struct unwind_row *rows;
	const struct unwind_rule *rules;
	const uint8_t *expressions;
};

/* False unless the bytes are a valid table. They must be aligned to 4, and outlive @table. */
bool unwind_table_init(struct unwind_table *table, const void *bytes, size_t size);

/* For code of which nothing is known, such as generated code. */
extern const struct unwind_table unwind_table_none;

NEVER_NULL const struct unwind_rule *unwind_table_find(const struct unwind_table *table,
						       uint64_t offset);

/* The table as the driver takes it: at least one row, to be freed. */
NEVER_NULL struct sampdrv_row *unwind_table_for_driver(const struct unwind_table *table,
						       size_t *row_count);

#endif
