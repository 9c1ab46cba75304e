// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/frame.h"

#define WORD 8
#define SP INSTRUCTION_SP
#define BP INSTRUCTION_BP

/* Far beyond any stack, and far from overflowing. */
#define MAX_DISTANCE (1 << 28)

/* As `saved_bp`: somewhere beyond an alignment of the stack. */
#define LOST INT32_MAX

const struct frame frame_at_entry = { .depth = WORD };

const struct frame frame_standard = { 0, 2 * WORD, FRAME_COPY_IN_REGISTER, BP, 0, 2 * WORD };

static bool is_copy_in(const struct frame *frame, enum frame_copy copy, int base)
{
	return frame->copy == (int)copy && frame->base == base;
}

static void set_copy(struct frame *frame, enum frame_copy copy, int base, int64_t slot,
		     int64_t offset)
{
	*frame = (struct frame){ frame->depth,	frame->saved_bp, copy,
				 (int16_t)base, (int32_t)slot,	 (int32_t)offset };
}

static void drop_copy(struct frame *frame)
{
	set_copy(frame, FRAME_NO_COPY, 0, 0, 0);
}

static bool has_frame_pointer(const struct frame *frame)
{
	return is_copy_in(frame, FRAME_COPY_IN_REGISTER, BP) &&
	       frame->offset == frame_standard.offset && frame->saved_bp == frame_standard.saved_bp;
}

static bool settle(struct frame *frame, const struct instruction *instruction)
{
	if (has_frame_pointer(frame))
		*frame = frame_standard;
	if (frame->depth && frame->depth < frame->saved_bp)
		frame->saved_bp = 0;
	if (!frame_is_known(frame) || frame->depth > MAX_DISTANCE ||
	    labs(frame->slot) > MAX_DISTANCE || labs(frame->offset) > MAX_DISTANCE ||
	    (instruction->operand == SP && labs(instruction->amount) > MAX_DISTANCE))
		*frame = (struct frame){};
	return true;
}

bool frame_agrees(const struct frame *a, const struct frame *b)
{
	if (a->saved_bp != b->saved_bp)
		return false;
	if (a->depth && b->depth)
		return a->depth == b->depth;
	/* Paths may keep their copy in different places, or only some align the stack. */
	return a->saved_bp || (!a->depth && !b->depth) || MAX(a->depth, b->depth) > WORD;
}

static bool grow(struct frame *frame, int64_t bytes)
{
	if (is_copy_in(frame, FRAME_COPY_IN_MEMORY, SP))
		frame->slot = (int32_t)(frame->slot + bytes);
	if (!frame->depth)
		return true;
	frame->depth = (int32_t)(frame->depth + bytes);
	return frame->depth >= WORD;
}

/* Whether @instruction stores or loads rbp in the frame. Sets how far below the CFA that is. */
static bool moves_bp(const struct frame *frame, const struct instruction *instruction,
		     int32_t *below)
{
	bool is_store = instruction->kind == INSTRUCTION_STORE;

	*below = (int32_t)(frame->depth - instruction->amount);
	return frame->depth && instruction->base == SP && *below > WORD && *below <= frame->depth &&
	       (is_store ? instruction->source : instruction->operand) == BP;
}

/* Any code may do this, so it returns true. */
static bool overwrite(struct frame *frame, int number)
{
	if (number == SP)
		frame->depth = 0;
	if (frame->copy && frame->base == number)
		drop_copy(frame);
	return true;
}

/* mov and lea from one register to another. */
static bool advance_copy(struct frame *frame, int to, int from, int64_t amount)
{
	if (to == SP && is_copy_in(frame, FRAME_COPY_IN_REGISTER, from)) {
		frame->depth = (int32_t)(frame->offset - amount);
		return frame->depth >= WORD;
	}
	if (is_copy_in(frame, FRAME_COPY_IN_MEMORY, from) &&
	    (to == SP || (to == BP && from == SP))) {
		set_copy(frame, FRAME_COPY_IN_MEMORY, to, frame->slot - amount, frame->offset);
		return true;
	}
	if (from != SP || !frame->depth)
		return overwrite(frame, to);
	/* An address of a local variable does not displace a copy that outlasts calls. */
	if (!frame->copy || !amount || frame->base == to)
		set_copy(frame, FRAME_COPY_IN_REGISTER, to, 0, frame->depth - amount);
	return true;
}

static bool advance_load(struct frame *frame, int to, int base, int64_t displacement)
{
	if (!is_copy_in(frame, FRAME_COPY_IN_MEMORY, base) || frame->slot != displacement)
		return overwrite(frame, to);
	if (to == SP) {
		frame->depth = frame->offset;
		drop_copy(frame);
	} else if (to == INSTRUCTION_NO_REGISTER) { /* a pop to memory, or to the flags */
		drop_copy(frame);
	} else {
		set_copy(frame, FRAME_COPY_IN_REGISTER, to, 0, frame->offset);
	}
	return true;
}

static void advance_store(struct frame *frame, int source, int base, int64_t displacement)
{
	if (!frame->depth && base == SP && source != BP &&
	    is_copy_in(frame, FRAME_COPY_IN_REGISTER, source))
		set_copy(frame, FRAME_COPY_IN_MEMORY, SP, displacement, frame->offset);
}

static bool advance_pop(struct frame *frame, int to)
{
	if (to == SP)
		return advance_load(frame, SP, SP, 0);
	/* Code that drops its arguments takes its return address off first, to rcx or r10. */
	if (frame->depth == WORD && (to == INSTRUCTION_CX || to == INSTRUCTION_R10)) {
		*frame = (struct frame){};
		return true;
	}
	if (to == BP && has_frame_pointer(frame))
		*frame = (struct frame){ 2 * WORD, 2 * WORD };
	return advance_load(frame, to, SP, 0) && grow(frame, -WORD);
}

static bool advance(struct frame *frame, const struct instruction *instruction)
{
	int operand = instruction->operand;
	int32_t below;

	switch (instruction->kind) {
	case INSTRUCTION_PUSH:
		if (operand == BP && !frame->saved_bp)
			frame->saved_bp = frame->depth ? frame->depth + WORD : LOST;
		advance_store(frame, operand, SP, -WORD);
		return grow(frame, WORD);
	case INSTRUCTION_POP:
		return advance_pop(frame, operand);
	case INSTRUCTION_GROW_STACK:
		return grow(frame, instruction->amount);
	case INSTRUCTION_COPY:
		return advance_copy(frame, operand, instruction->base, instruction->amount);
	case INSTRUCTION_LOAD:
		if (moves_bp(frame, instruction, &below) && below == frame->saved_bp)
			frame->saved_bp = 0;
		return advance_load(frame, operand, instruction->base, instruction->amount);
	case INSTRUCTION_STORE:
		if (moves_bp(frame, instruction, &below) && !frame->saved_bp)
			frame->saved_bp = below;
		advance_store(frame, instruction->source, instruction->base, instruction->amount);
		return true;
	case INSTRUCTION_LEAVE:
		return frame->saved_bp && advance_copy(frame, SP, BP, 0) && advance_pop(frame, BP);
	case INSTRUCTION_RETURN:
		return frame->depth == WORD;
	default:
		return overwrite(frame, operand);
	}
}

bool frame_advance(struct frame *frame, const struct instruction *instruction)
{
	return advance(frame, instruction) && settle(frame, instruction);
}

/* rsp came from a copy, so before this only the copy tells where the CFA is. */
static void retreat_to_copy(struct frame *frame, enum frame_copy copy, int base, int64_t slot,
			    int64_t offset)
{
	set_copy(frame, copy, base, slot, offset);
	frame->depth = 0;
}

static void retreat_copy(struct frame *frame, int to, int from, int64_t amount)
{
	if (to == SP && frame->depth)
		retreat_to_copy(frame, FRAME_COPY_IN_REGISTER, from, 0, frame->depth + amount);
	else if (is_copy_in(frame, FRAME_COPY_IN_MEMORY, to))
		set_copy(frame, FRAME_COPY_IN_MEMORY, from, frame->slot + amount, frame->offset);
	else if (is_copy_in(frame, FRAME_COPY_IN_REGISTER, to))
		set_copy(frame, FRAME_COPY_IN_REGISTER, from, 0, frame->offset + amount);
	if (is_copy_in(frame, FRAME_COPY_IN_REGISTER, SP))
		*frame = (struct frame){ frame->offset, frame->saved_bp };
}

/* A stack pointer from anywhere but the frame is another thread's or fiber's. */
static void retreat_load(struct frame *frame, int to, int base, int64_t displacement)
{
	bool is_cfa = to == SP ? frame->depth : is_copy_in(frame, FRAME_COPY_IN_REGISTER, to);

	if (is_cfa && (base == SP || base == BP) && !has_frame_pointer(frame))
		retreat_to_copy(frame, FRAME_COPY_IN_MEMORY, base, displacement,
				frame->depth ?: frame->offset);
	else
		overwrite(frame, to);
}

static void retreat_store(struct frame *frame, int source, int base, int64_t displacement)
{
	if (!is_copy_in(frame, FRAME_COPY_IN_MEMORY, base) || frame->slot != displacement)
		return;
	if (source == INSTRUCTION_NO_REGISTER)
		drop_copy(frame);
	else
		set_copy(frame, FRAME_COPY_IN_REGISTER, source, 0, frame->offset);
}

static void retreat_pop(struct frame *frame, int to)
{
	if (to != SP)
		grow(frame, WORD);
	if (to == BP && !frame->saved_bp)
		frame->saved_bp = frame->depth ?: LOST;
	retreat_load(frame, to, SP, 0);
}

static bool retreat(struct frame *frame, const struct instruction *instruction)
{
	int operand = instruction->operand;
	int32_t below;

	switch (instruction->kind) {
	case INSTRUCTION_PUSH:
		if (operand == BP && frame->saved_bp == LOST)
			frame->saved_bp = 0;
		retreat_store(frame, operand, SP, 0);
		return grow(frame, -WORD);
	case INSTRUCTION_POP:
		retreat_pop(frame, operand);
		return true;
	case INSTRUCTION_GROW_STACK:
		return grow(frame, -instruction->amount);
	case INSTRUCTION_COPY:
		retreat_copy(frame, operand, instruction->base, instruction->amount);
		return frame->depth >= 0;
	case INSTRUCTION_LOAD:
		if (moves_bp(frame, instruction, &below) && !frame->saved_bp)
			frame->saved_bp = below;
		retreat_load(frame, operand, instruction->base, instruction->amount);
		return true;
	case INSTRUCTION_STORE:
		if (moves_bp(frame, instruction, &below) && below == frame->saved_bp)
			frame->saved_bp = 0;
		retreat_store(frame, instruction->source, instruction->base, instruction->amount);
		return true;
	case INSTRUCTION_LEAVE:
		retreat_pop(frame, BP);
		retreat_copy(frame, SP, BP, 0);
		return true;
	case INSTRUCTION_INDIRECT_JUMP:
		/* It is then a tail call, and does not lead to what follows it. */
		return frame->depth != WORD;
	default:
		return overwrite(frame, operand);
	}
}

bool frame_retreat(struct frame *frame, const struct instruction *instruction)
{
	return retreat(frame, instruction) && settle(frame, instruction);
}

/* Nothing says what such code did with the other registers, once it has room to save them. */
struct unwind_rule frame_rule(const struct frame *frame)
{
	static const uint8_t numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };
	struct unwind_rule rule = unwind_stack_rule(frame->depth, frame->saved_bp,
						    frame->depth == WORD ? UNWIND_SAME :
									   UNWIND_UNDEFINED);

	if (frame->saved_bp == LOST)
		rule.saved[UNWIND_SAVED_BP] = (struct unwind_place){ UNWIND_UNDEFINED };
	if (!frame->depth)
		rule.cfa = (struct unwind_place){ UNWIND_REGISTER, numbers[frame->base],
						  .value = frame->copy == FRAME_COPY_IN_MEMORY ?
								   frame->slot :
								   frame->offset };
	return rule;
}
