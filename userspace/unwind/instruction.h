/* SPDX-License-Identifier: GPL-2.0-only */
/* Decoding x86-64 code just far enough to follow its flow, and what it does to rsp and rbp. */
#ifndef UNWIND_INSTRUCTION_H
#define UNWIND_INSTRUCTION_H

#include "base/cursor.h"

#define INSTRUCTION_MAX_SIZE 15
#define INSTRUCTION_FUNCTION_ALIGNMENT 16
#define INSTRUCTION_PROLOGUE "\x55\x48\x89\xe5" /* push %rbp; mov %rsp,%rbp */
#define INSTRUCTION_ENDBR64 "\xf3\x0f\x1e\xfa"

enum instruction_kind {
	INSTRUCTION_INVALID, /* or cut short; its size is 1 */
	INSTRUCTION_OTHER,
	INSTRUCTION_PADDING, /* a nop of any size, or int3 */
	INSTRUCTION_PUSH,
	INSTRUCTION_POP,
	INSTRUCTION_GROW_STACK, /* by `amount`, which may be negative */
	INSTRUCTION_COPY, /* of `base` plus `amount`, by mov or lea */
	INSTRUCTION_LOAD, /* of the word at `base` plus `amount` */
	INSTRUCTION_STORE, /* of `source` there */
	INSTRUCTION_LEAVE,
	INSTRUCTION_SYSCALL,
	INSTRUCTION_BRANCH, /* this and the next two go `amount` bytes on from their end */
	INSTRUCTION_CALL,
	INSTRUCTION_JUMP,
	INSTRUCTION_INDIRECT_CALL,
	INSTRUCTION_INDIRECT_JUMP,
	INSTRUCTION_RETURN,
	INSTRUCTION_TRAP,
};

/* As instructions number them. */
enum instruction_register {
	INSTRUCTION_NO_REGISTER = -1,
	INSTRUCTION_CX = 1,
	INSTRUCTION_SP = 4,
	INSTRUCTION_BP = 5,
	INSTRUCTION_R10 = 10,
	INSTRUCTION_R11 = 11,
};

struct instruction {
	enum instruction_kind kind;
	uint32_t size;
	int operand; /* the register that it pushes or names as its destination */
	int16_t base;
	int16_t source;
	int64_t amount;
};

/* The instruction that @code starts with. */
struct instruction instruction_decode(struct cursor code);

/* Whether @code starts as functions that need the stack do. */
bool instruction_is_prologue(struct cursor code);

/* Whether @code, which is at @address, could well be a function or the padding before one. */
bool instruction_may_start_function(struct cursor code, uint64_t address);

static inline bool instruction_is_call(const struct instruction *instruction)
{
	return instruction->kind == INSTRUCTION_CALL ||
	       instruction->kind == INSTRUCTION_INDIRECT_CALL;
}

/* Whether the next instruction never runs after it. */
static inline bool instruction_ends_flow(const struct instruction *instruction)
{
	return instruction->kind == INSTRUCTION_INVALID || instruction->kind == INSTRUCTION_JUMP ||
	       instruction->kind >= INSTRUCTION_INDIRECT_JUMP;
}

/* Whether @code starts with the bytes of the string literal @bytes. */
#define code_starts_with(code, bytes) \
	((code).left >= sizeof(bytes) - 1 && !memcmp((code).position, bytes, sizeof(bytes) - 1))

static inline struct cursor instruction_skip_endbr64(struct cursor code)
{
	return cursor_from(code, code_starts_with(code, INSTRUCTION_ENDBR64) ?
					 sizeof(INSTRUCTION_ENDBR64) - 1 :
					 0);
}

/* int3 is padding between functions, and elsewhere a trap. */
static inline bool instruction_is_breakpoint(struct cursor code)
{
	return code_starts_with(code, "\xcc");
}

#endif
