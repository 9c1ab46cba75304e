// SPDX-License-Identifier: GPL-2.0-only
/*
 * The result of main goes straight to exit, and that of a start routine to __pthread_exit. Much
 * other code passes on the result of an indirect call, so each needs more evidence than that.
 */
#include "unwind/musl.h"

#include "unwind/instruction.h"

/* A move of the result to the first argument, and the opcode of a call. */
#define PASS_INT "\x89\xc7\xe8"
#define PASS_POINTER "\x48\x89\xc7\xe8"
#define PASS_INT_AS_POINTER "\x48\x63\xf8\xe8"

/* The child of clone: xor %ebp,%ebp; pop %rdi; call *%r9 */
#define START_CHILD "\x31\xed\x5f\x41\xff\xd1"

#define EXIT_GROUP "\xb8\xe7\0\0\0"
#define THREAD_POINTER_OPERAND "\x25\0\0\0\0"

/* How far each piece of evidence may lie, in bytes. */
#define MAX_CALL_SIZE 7
#define PROLOGUE_REACH 96
#define EXIT_REACH 256
#define EXIT_GROUP_REACH 24
#define SIBLING_REACH 512

struct site {
	uint32_t return_address;
	uint32_t taker; /* the function that gets the result */
};

static bool follows_indirect_call(const struct unwind_draft *draft, uint32_t offset)
{
	for (uint32_t size = 2; size <= MIN(MAX_CALL_SIZE, offset); size++) {
		struct instruction call =
			instruction_decode(unwind_draft_code(draft, offset - size, offset));

		if (call.kind == INSTRUCTION_INDIRECT_CALL && call.size == size)
			return true;
	}
	return false;
}

/* Finds the next site in @span that passes its result by @passing, and takes it off @span. */
static bool take_site(const struct unwind_draft *draft, struct unwind_span *span,
		      const char *passing, struct site *site)
{
	size_t size = strlen(passing);

	while (unwind_draft_search(draft, &span->start, span->end, passing, size)) {
		uint32_t here = span->start++, call = here + size - 1;
		struct instruction instruction =
			instruction_decode(unwind_draft_code_from(draft, call));

		*site = (struct site){ here, call + instruction.size + instruction.amount };
		if (instruction.kind == INSTRUCTION_CALL && follows_indirect_call(draft, here))
			return true;
	}
	return false;
}

static bool starts_near(const struct unwind_draft *draft, uint32_t function, size_t reach,
			const char *bytes, size_t size)
{
	struct cursor code = unwind_draft_code_from(draft, function);

	return code.left && memmem(code.position, MIN(code.left, reach), bytes, size);
}

/* exit never returns, and calls _Exit. */
static bool is_exit(const struct unwind_draft *draft, uint32_t function)
{
	for (uint32_t offset = function; offset - function < EXIT_REACH;) {
		struct instruction instruction =
			instruction_decode(unwind_draft_code_from(draft, offset));

		offset += instruction.size;
		if (instruction.kind == INSTRUCTION_INVALID ||
		    instruction.kind == INSTRUCTION_RETURN)
			break;
		if (instruction.kind == INSTRUCTION_CALL &&
		    starts_near(draft, offset + instruction.amount, EXIT_GROUP_REACH, EXIT_GROUP,
				sizeof(EXIT_GROUP) - 1))
			return true;
	}
	return false;
}

/* The environment is found by a lea with an index scaled by 8. */
static bool finds_environment(const struct unwind_draft *draft, uint32_t end)
{
	for (uint32_t offset = end - MIN(end, PROLOGUE_REACH); offset + 4 <= end; offset++) {
		const uint8_t *code = draft->bytes + offset;

		if ((code[0] & 0xf8) == 0x48 && code[1] == 0x8d && (code[2] & 7) == 4 &&
		    code[3] >= 0xc0)
			return true;
	}
	return false;
}

static void add_root(struct unwind_draft *draft, const struct site *site)
{
	unwind_draft_force(draft, site->return_address - 1, site->return_address, UNWIND_OUTERMOST);
}

/* C11's threads and POSIX's start side by side, and end in one function that reads %fs:0. */
static void add_thread_roots(struct unwind_draft *draft, struct unwind_span gap,
			     const struct site *c11)
{
	struct unwind_span near = { c11->return_address -
					    MIN(SIBLING_REACH, c11->return_address - gap.start),
				    MIN(gap.end, c11->return_address + SIBLING_REACH) };
	struct site posix;

	if (!starts_near(draft, c11->taker, PROLOGUE_REACH, THREAD_POINTER_OPERAND,
			 sizeof(THREAD_POINTER_OPERAND) - 1))
		return;
	while (take_site(draft, &near, PASS_POINTER, &posix))
		if (posix.taker == c11->taker) {
			add_root(draft, &posix);
			add_root(draft, c11);
			return;
		}
}

void unwind_add_musl_roots(struct unwind_draft *draft, struct unwind_span gap)
{
	struct site site;

	/* Most gaps are only the padding between functions. */
	if (gap.end - gap.start < EXIT_GROUP_REACH)
		return;
	for (uint32_t child = gap.start;
	     unwind_draft_search(draft, &child, gap.end, START_CHILD, strlen(START_CHILD)); child++)
		unwind_draft_force(draft, child, child + strlen(START_CHILD), UNWIND_OUTERMOST);
	for (struct unwind_span rest = gap; take_site(draft, &rest, PASS_INT, &site);)
		if (finds_environment(draft, site.return_address) && is_exit(draft, site.taker))
			add_root(draft, &site);
	for (struct unwind_span rest = gap; take_site(draft, &rest, PASS_INT_AS_POINTER, &site);)
		add_thread_roots(draft, gap, &site);
}
