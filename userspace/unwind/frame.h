/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A model of one stack frame, for code without unwind data. It says where the caller's frame is
 * before an instruction, and can be stepped forwards or backwards over instructions. The canonical
 * frame address (CFA) is the caller's rsp, as in DWARF.
 */
#ifndef UNWIND_FRAME_H
#define UNWIND_FRAME_H

#include "unwind/instruction.h"
#include "unwind/table.h"

/* Code that aligns its stack, or calls alloca, first keeps a copy of rsp. */
enum frame_copy {
	FRAME_NO_COPY,
	FRAME_COPY_IN_REGISTER, /* it is in `base` */
	FRAME_COPY_IN_MEMORY, /* it is `slot` bytes above where `base` points */
};

/* What holds before an instruction, in bytes. Unused fields are 0, and all are if nothing is known. */
struct frame {
	int32_t depth; /* the CFA is this far above rsp, unless that is not known */
	int32_t saved_bp; /* the caller's rbp is this far below the CFA, unless it is in rbp */
	int16_t copy; /* enum frame_copy */
	int16_t base; /* enum instruction_register */
	int32_t slot;
	int32_t offset; /* the CFA is this far above the copy */
};

extern const struct frame frame_at_entry;

/* After push %rbp and mov %rsp,%rbp. One rule then serves the whole body, so rsp is not followed. */
extern const struct frame frame_standard;

static inline bool frame_is_known(const struct frame *frame)
{
	return frame->depth || frame->copy;
}

static inline bool frame_equals(const struct frame *a, const struct frame *b)
{
	return !memcmp(a, b, sizeof(*a));
}

/* Whether two paths that meet can both be right. */
bool frame_agrees(const struct frame *a, const struct frame *b);

/* Whether @instruction leaves @frame as it is, in either direction. Most do. */
static inline bool frame_ignores(const struct frame *frame, const struct instruction *instruction)
{
	return instruction->kind == INSTRUCTION_OTHER && instruction->operand != INSTRUCTION_SP &&
	       (!frame->copy || instruction->operand != frame->base);
}

/*
 * These take @frame over @instruction: from before it to after it, and back. They may leave it
 * unknown, and return false if no valid code would run that instruction in that frame.
 */
bool frame_advance(struct frame *frame, const struct instruction *instruction);
bool frame_retreat(struct frame *frame, const struct instruction *instruction);

/* The rule for a known frame. If its copy is needed and is in memory, the CFA is that of its slot. */
struct unwind_rule frame_rule(const struct frame *frame);

#endif
