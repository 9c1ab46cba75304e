// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/landmarks.h"

#include <dwarf.h>

#include "unwind/instruction.h"
#include "unwind/musl.h"

#define STUB_SIZE 16
#define PUSH_SLOT "\xff\x35"
#define PUSH_SLOT_SIZE 6
#define SYSCALL "\x0f\x05"

/* mov $15,%rax or %eax; syscall */
#define SIGRETURN_TAIL "\x0f\0\0\0" SYSCALL
#define LONG_SIGRETURN "\x48\xc7\xc0" SIGRETURN_TAIL
#define SHORT_SIGRETURN "\xb8" SIGRETURN_TAIL

/* syscall; test %rax,%rax; jl, whose distance follows; je past the next; ret */
#define CLONE_HEAD SYSCALL "\x48\x85\xc0\x7c"
#define CLONE_TAIL "\x74\x01\xc3"

/* A fiber's function is given one of these to return to: glibc's, and Boost.Context's. */
#define START_CONTEXT "\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff\x74"
#define BOOST_CALL "\x55\xff\xe3"
#define BOOST_FINISH "\x48\x31\xff\xe8"

#define LENGTH(literal) (sizeof(literal) - 1)

bool unwind_mark_trampoline(struct unwind_draft *draft, uint32_t offset)
{
	struct cursor code = unwind_draft_code_from(draft, offset);
	size_t size = code_starts_with(code, LONG_SIGRETURN)  ? LENGTH(LONG_SIGRETURN) :
		      code_starts_with(code, SHORT_SIGRETURN) ? LENGTH(SHORT_SIGRETURN) :
								0;

	if (!size || !offset)
		return false;
	/* A task that is in the system call is already at the next byte. */
	cursor_bytes(&code, size);
	size += instruction_decode(code).kind == INSTRUCTION_PADDING;
	unwind_draft_force(draft, offset - 1, offset + size, UNWIND_SIGNAL);
	return true;
}

static void find_trampolines(struct unwind_draft *draft, struct unwind_span gap)
{
	for (uint32_t tail = gap.start;
	     unwind_draft_search(draft, &tail, gap.end, SIGRETURN_TAIL, LENGTH(SIGRETURN_TAIL));
	     tail++) {
		uint32_t end = tail + LENGTH(SIGRETURN_TAIL);

		if (end - gap.start >= LENGTH(LONG_SIGRETURN))
			unwind_mark_trampoline(draft, end - LENGTH(LONG_SIGRETURN));
		if (tail > gap.start)
			unwind_mark_trampoline(draft, tail - 1);
	}
}

void unwind_mark_fiber_root(struct unwind_draft *draft, struct unwind_span function)
{
	struct cursor code =
		instruction_skip_endbr64(unwind_draft_code(draft, function.start, function.end));

	if (function.start && code_starts_with(code, START_CONTEXT))
		unwind_draft_force(draft, function.start - 1, function.end, UNWIND_OUTERMOST);
}

static void find_boost_roots(struct unwind_draft *draft, struct unwind_span gap)
{
	for (uint32_t call = gap.start;
	     unwind_draft_search(draft, &call, gap.end, BOOST_CALL, LENGTH(BOOST_CALL)); call++) {
		struct cursor code = instruction_skip_endbr64(
			unwind_draft_code(draft, call + LENGTH(BOOST_CALL), gap.end));

		if (code_starts_with(code, BOOST_FINISH))
			unwind_draft_add(draft, call, call + LENGTH(BOOST_CALL), UNWIND_OUTERMOST);
	}
}

/*
 * Parent and child both run the few instructions after glibc's clone, and the child's stack holds
 * no return address. It has 0 in rax, so this rule gives it 0 for one.
 */
static void add_clone(struct unwind_draft *draft, struct unwind_span gap)
{
	static const uint8_t return_address[] = { DW_OP_breg7, 0,	   DW_OP_deref, DW_OP_breg0,
						  0,	       DW_OP_lit0, DW_OP_ne,	DW_OP_mul };
	struct cursor code = unwind_draft_code(draft, gap.start, gap.end);
	struct unwind_rule rule = { UNWIND_PLACES,
				    { UNWIND_REGISTER, SAMPDRV_REGISTER_SP, 0, UNWIND_WORD },
				    .saved[UNWIND_SAVED_IP].kind = UNWIND_EXPRESSION };

	if (!code_starts_with(code, CLONE_HEAD) || !cursor_bytes(&code, LENGTH(CLONE_HEAD) + 1) ||
	    !code_starts_with(code, CLONE_TAIL) ||
	    !unwind_draft_expression(draft, cursor_over(return_address, sizeof(return_address)),
				     &rule.saved[UNWIND_SAVED_IP]))
		return;
	unwind_draft_add(draft, gap.start, gap.start + LENGTH(CLONE_HEAD) + 1 + LENGTH(CLONE_TAIL),
			 unwind_draft_rule(draft, &rule));
}

/* mold passes the slot's number in r11. */
static bool fits_stub(struct cursor code, const struct instruction *instruction)
{
	if (instruction->kind == INSTRUCTION_PUSH &&
	    instruction->operand == INSTRUCTION_NO_REGISTER)
		return true;
	return instruction->kind == INSTRUCTION_JUMP ||
	       instruction->kind == INSTRUCTION_INDIRECT_JUMP ||
	       instruction->kind == INSTRUCTION_PADDING ||
	       instruction->operand == INSTRUCTION_R11 ||
	       code_starts_with(code, INSTRUCTION_ENDBR64);
}

/* The stubs jump to the table's head with the slot's number pushed. Returns where they end. */
static uint32_t add_stubs(struct unwind_draft *draft, struct unwind_span span)
{
	struct cursor code = unwind_draft_code(draft, span.start, span.end);
	int32_t words = code_starts_with(code, PUSH_SLOT) ? 2 : 1;

	for (;;) {
		struct instruction instruction = instruction_decode(code);
		struct unwind_rule rule = unwind_stack_rule(words * UNWIND_WORD, 0, UNWIND_SAME);

		if (!fits_stub(code, &instruction))
			return span.start;
		if (instruction.kind != INSTRUCTION_PADDING || words > 1)
			unwind_draft_add(draft, span.start, span.start + instruction.size,
					 unwind_draft_rule(draft, &rule));
		words = instruction_ends_flow(&instruction) ?
				1 :
				MIN(words + (instruction.kind == INSTRUCTION_PUSH), 3);
		span.start += instruction.size;
		cursor_bytes(&code, instruction.size);
	}
}

/* Without section headers, the table is known by its head. */
static void find_stubs(struct unwind_draft *draft, struct unwind_span gap)
{
	for (uint32_t head = roundup(gap.start, STUB_SIZE); head + STUB_SIZE <= gap.end;) {
		struct cursor code = unwind_draft_code(draft, head, gap.end);

		if (code_starts_with(code, PUSH_SLOT) && cursor_bytes(&code, PUSH_SLOT_SIZE) &&
		    instruction_decode(code).kind == INSTRUCTION_INDIRECT_JUMP)
			head = add_stubs(draft, (struct unwind_span){ head, gap.end }) - 1;
		head += STUB_SIZE - head % STUB_SIZE;
	}
}

static void add_stub_sections(struct unwind_draft *draft)
{
	static const char *const names[] = { ".plt", ".plt.got", ".plt.sec", ".iplt" };
	GElf_Shdr header;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (object_find_section(draft->object, names[i], &header))
			add_stubs(draft,
				  unwind_draft_locate(draft, header.sh_addr, header.sh_size));
}

void unwind_add_landmarks(struct unwind_draft *draft)
{
	AUTO_FREE struct unwind_spans gaps = unwind_draft_gaps(draft);
	bool has_sections = object_has_sections(draft->object);

	add_stub_sections(draft);
	vector_for_each(gap, &gaps) {
		if (!has_sections)
			find_stubs(draft, *gap);
		find_trampolines(draft, *gap);
		add_clone(draft, *gap);
		find_boost_roots(draft, *gap);
		unwind_add_musl_roots(draft, *gap);
	}
	unwind_draft_end_layer(draft);
}
