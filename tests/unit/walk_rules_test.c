// SPDX-License-Identifier: GPL-2.0-only
/* The collector's walk and its expressions, on small cases whose answers are worked out by hand. */
#include <dwarf.h>

#include "tests/unit/unit.h"
#include "unwind/expression.h"
#include "unwind/walk.h"

#define STACK 0x70000000UL
#define CODE 0x10000UL
#define BX SAMPDRV_REGISTER_BX
#define BP SAMPDRV_REGISTER_BP
#define SP SAMPDRV_REGISTER_SP
#define IP SAMPDRV_REGISTER_IP

/* Each test is a process of its own. Rule N holds for the 16 bytes at CODE + 16 N. */
static struct {
	struct sampdrv_stack_copy copy;
	uint64_t words[32];
} stack = { { { [SP] = STACK, [IP] = CODE }, STACK, 256, 1 << BP | 1 << SP | 1 << IP } };
static struct unwind_rule rules[3] = { [2] = { UNWIND_OUTERMOST } };
static struct unwind_frames frames;
static struct unwind_source source = { &stack.copy };
static struct frame code_says;

#define SECOND_FUNCTION (CODE + 20)
#define OUTERMOST_FUNCTION (CODE + 36)

static enum sampdrv_stack_end evaluate(const uint8_t *bytes, size_t size, uint64_t *value)
{
	struct unwind_state state = { &stack.copy, { [SP] = STACK }, 1 << SP };

	stack.words[1] = 0x1122334455667788;
	return unwind_evaluate(&state, cursor_over(bytes, size), &(uint64_t){ 1000 }, value);
}

#define EVALUATE(...) \
	evaluate((const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }), &value)
#define GIVES(expected, ...) ck_assert(!EVALUATE(__VA_ARGS__) && value == (uint64_t)(expected))
#define FAILS(end, ...) ck_assert_int_eq(EVALUATE(__VA_ARGS__), SAMPDRV_STACK_##end)

START_TEST(expressions_compute_what_dwarf_says)
{
	uint64_t value;

	GIVES(1000, DW_OP_nop);
	GIVES(1129, DW_OP_plus_uconst, 0x81, 1);
	GIVES(254, DW_OP_const1u, 0xfe);
	GIVES(-2, DW_OP_const2s, 0xfe, 0xff);
	GIVES(INT32_MIN, DW_OP_const4s, 0, 0, 0, 0x80);
	GIVES(-128, DW_OP_consts, 0x80, 0x7f);
	GIVES(127, DW_OP_constu, 0x7f);
	GIVES(STACK - 8, DW_OP_breg7, 0x78);
	GIVES(0x1122334455667788, DW_OP_bregx, SP, 8, DW_OP_deref);
	GIVES(0x7788, DW_OP_breg7, 8, DW_OP_deref_size, 2);
	GIVES(993, DW_OP_lit7, DW_OP_minus);
	GIVES(-993, DW_OP_lit7, DW_OP_swap, DW_OP_minus);
	GIVES(-142, DW_OP_neg, DW_OP_lit7, DW_OP_div);
	GIVES(INT64_MIN, DW_OP_lit1, DW_OP_const1u, 63, DW_OP_shl, DW_OP_consts, 0x7f, DW_OP_div);
	GIVES(6, DW_OP_lit7, DW_OP_mod);
	GIVES(1000000, DW_OP_dup, DW_OP_mul);
	GIVES(1001, DW_OP_not, DW_OP_abs);
	GIVES(-125, DW_OP_neg, DW_OP_lit3, DW_OP_shra);
	GIVES(15, DW_OP_neg, DW_OP_const1u, 60, DW_OP_shr);
	GIVES(0, DW_OP_dup, DW_OP_shl);
	GIVES(12, DW_OP_lit15, DW_OP_and, DW_OP_lit9, DW_OP_or, DW_OP_lit5, DW_OP_xor);
	GIVES(1, DW_OP_neg, DW_OP_lit0, DW_OP_lt);
	GIVES(1, DW_OP_dup, DW_OP_ge);
	GIVES(0, DW_OP_dup, DW_OP_gt);
	GIVES(1000, DW_OP_lit1, DW_OP_over);
	GIVES(1000, DW_OP_lit1, DW_OP_lit2, DW_OP_pick, 2);
	GIVES(1, DW_OP_lit1, DW_OP_lit2, DW_OP_rot);
	GIVES(2, DW_OP_lit1, DW_OP_lit2, DW_OP_rot, DW_OP_drop, DW_OP_drop);
	GIVES(1000, DW_OP_skip, 1, 0, DW_OP_lit1);
	GIVES(0, DW_OP_lit3, DW_OP_lit1, DW_OP_minus, DW_OP_dup, DW_OP_bra, 0xfa, 0xff);
}

START_TEST(bad_expressions_fail_and_say_why)
{
	uint64_t value;

	FAILS(NO_RULE, DW_OP_skip, 0xfd, 0xff);
	FAILS(NO_RULE, DW_OP_dup, DW_OP_skip, 0xfc, 0xff);
	FAILS(NO_RULE, DW_OP_skip, 1, 0);
	FAILS(NO_RULE, DW_OP_skip, 0xfc, 0xff);
	FAILS(NO_RULE, DW_OP_drop);
	FAILS(NO_RULE, DW_OP_swap);
	FAILS(NO_RULE, DW_OP_pick, 1);
	FAILS(NO_RULE, DW_OP_const2u, 1);
	FAILS(NO_RULE, DW_OP_lit0, DW_OP_div);
	FAILS(NO_RULE, DW_OP_lit0, DW_OP_mod);
	FAILS(NO_RULE, DW_OP_dup, DW_OP_xderef);
	FAILS(NO_RULE, DW_OP_breg3, 0);
	FAILS(NO_RULE, DW_OP_bregx, 39, 0);
	FAILS(NO_RULE, DW_OP_breg7, 0, DW_OP_deref_size, 9);
	FAILS(SHORT_COPY, DW_OP_breg7, 0xf9, 1, DW_OP_deref);
	FAILS(SHORT_COPY, DW_OP_breg7, 0x7f, DW_OP_deref); /* the red zone */
	FAILS(BAD_FRAME, DW_OP_breg7, 0x80, 0x7e, DW_OP_deref);
}

static enum unwind_finding find(struct unwind_code *code, uint64_t address,
				const struct unwind_table **table, uint64_t *offset)
{
	static const struct unwind_row rows[] = { { 0, 0 }, { 16, 1 }, { 32, 2 } };
	static const struct unwind_table only = { { 3, 3 }, rows, rules };

	(void)code;
	*table = &only;
	*offset = address - CODE;
	if (*offset < 48)
		return UNWIND_FOUND;
	return *offset < 64 ? UNWIND_NO_TABLE : UNWIND_NO_CODE;
}

static struct frame look_ahead(struct unwind_code *code, uint64_t address)
{
	(void)code, (void)address;
	return code_says;
}

static void assert_walk(enum sampdrv_stack_end end, size_t depth)
{
	frames = (struct unwind_frames){ 1, { CODE } };
	ck_assert_int_eq(unwind_walk(&source, &(struct unwind_code){ find, look_ahead }, &frames),
			 end);
	ck_assert_uint_eq(frames.depth, depth);
}

static struct unwind_rule frame_at(uint8_t base, int32_t size)
{
	return (struct unwind_rule){ UNWIND_PLACES,
				     { UNWIND_REGISTER, base, 0, size },
				     { [UNWIND_SAVED_IP] = { UNWIND_AT_CFA, .value = -8 } } };
}

START_TEST(a_popped_register_is_unchanged_only_in_interrupted_code)
{
	rules[0] = frame_at(SP, 8);
	rules[0].saved[UNWIND_SAVED_BP] = (struct unwind_place){ UNWIND_AT_CFA, .value = -16 };
	rules[1] = frame_at(BP, 16);
	stack.copy.registers[BP] = STACK + 32;
	stack.words[0] = SECOND_FUNCTION;
	stack.words[5] = OUTERMOST_FUNCTION;
	assert_walk(SAMPDRV_STACK_WHOLE, 3);
	stack.copy.registers[IP]++;
	assert_walk(SAMPDRV_STACK_NO_RULE, 2);
}

START_TEST(a_register_is_known_only_if_it_was_given_or_saved)
{
	rules[0] = frame_at(SP, 16);
	rules[1] = frame_at(BX, 8);
	stack.words[0] = stack.copy.registers[BX] = STACK + 32;
	stack.words[1] = SECOND_FUNCTION;
	stack.words[4] = OUTERMOST_FUNCTION;
	assert_walk(SAMPDRV_STACK_NO_RULE, 2);
	rules[0].saved[0] = (struct unwind_place){ UNWIND_AT_CFA, .value = -16 };
	assert_walk(SAMPDRV_STACK_WHOLE, 3);
	rules[0] = frame_at(SP, 16);
	stack.copy.known |= 1 << BX | 1 << 0;
	assert_walk(SAMPDRV_STACK_WHOLE, 3);
	stack.copy.registers[0] = STACK + 32;
	rules[1] = frame_at(0, 8); /* a rule with rax shows that the call keeps it */
	assert_walk(SAMPDRV_STACK_WHOLE, 3);
}

START_TEST(the_stack_pointer_rises_but_in_an_interrupted_vfork)
{
	rules[0] = frame_at(SP, 0);
	assert_walk(SAMPDRV_STACK_BAD_FRAME, 1);
	rules[0].saved[UNWIND_SAVED_IP] = (struct unwind_place){ UNWIND_REGISTER, BP };
	stack.copy.registers[BP] = OUTERMOST_FUNCTION;
	assert_walk(SAMPDRV_STACK_WHOLE, 2);
	stack.copy.registers[IP]++;
	assert_walk(SAMPDRV_STACK_BAD_FRAME, 1);
}

START_TEST(each_way_of_leaving_the_code_or_the_copy_has_its_ending)
{
	static const enum sampdrv_stack_end no_code[] = {
		[UNWIND_PLACES] = SAMPDRV_STACK_BAD_FRAME,
		[UNWIND_FRAME_POINTER] = SAMPDRV_STACK_NO_RULE,
		[UNWIND_OTHER_STACK] = SAMPDRV_STACK_NO_RULE,
	};

	for (uint32_t kind = UNWIND_PLACES; kind <= UNWIND_OTHER_STACK; kind++) {
		rules[0] = kind == UNWIND_PLACES ? frame_at(BP, 16) : (struct unwind_rule){ kind };
		stack.copy.registers[BP] = STACK + 240;
		stack.words[31] = CODE + 50;
		assert_walk(SAMPDRV_STACK_NO_TABLE, 2);
		stack.words[31] = CODE + 70;
		assert_walk(no_code[kind], 1);
		stack.copy.registers[BP] += 8;
		assert_walk(kind == UNWIND_OTHER_STACK ? SAMPDRV_STACK_OTHER_STACK :
							 SAMPDRV_STACK_SHORT_COPY,
			    1);
	}
	stack.copy.size = 0;
	rules[0] = frame_at(SP, 8);
	assert_walk(SAMPDRV_STACK_UNREADABLE, 1);
}

START_TEST(the_chain_serves_only_frames_that_keep_a_frame_pointer)
{
	static const uint64_t chain[] = { CODE + 1, SECOND_FUNCTION, OUTERMOST_FUNCTION };

	source = (struct unwind_source){ &stack.copy, chain, ARRAY_SIZE(chain) };
	rules[0] = frame_at(BP, 16);
	rules[0].saved[UNWIND_SAVED_BP] = (struct unwind_place){ UNWIND_AT_CFA, .value = -16 };
	rules[1] = rules[0];
	stack.copy.registers[BP] = STACK;
	stack.words[0] = STACK + 1000;
	stack.words[1] = CODE + 1;
	assert_walk(SAMPDRV_STACK_WHOLE, 4);
	rules[1].cfa.base = SP;
	assert_walk(SAMPDRV_STACK_SHORT_COPY, 3);
}

START_TEST(a_return_address_of_0_is_a_root_unless_another_lies_above)
{
	rules[0] = frame_at(SP, 16);
	stack.words[0] = 7;
	assert_walk(SAMPDRV_STACK_WHOLE, 1);
	stack.words[9] = OUTERMOST_FUNCTION;
	assert_walk(SAMPDRV_STACK_BAD_FRAME, 1);
	stack.words[0] = stack.words[9] = 0; /* as where a page was absent */
	assert_walk(SAMPDRV_STACK_BAD_FRAME, 1);
}

START_TEST(a_frame_pointer_in_doubt_needs_the_codes_word)
{
	rules[1] = frame_at(BP, 16);
	stack.copy.registers[BP] = STACK + 32;
	stack.words[5] = OUTERMOST_FUNCTION;
	assert_walk(SAMPDRV_STACK_WHOLE, 2);
	stack.words[0] = SECOND_FUNCTION;
	assert_walk(SAMPDRV_STACK_NO_RULE, 1);
	code_says = frame_at_entry;
	assert_walk(SAMPDRV_STACK_WHOLE, 3);
	code_says = frame_standard;
	assert_walk(SAMPDRV_STACK_WHOLE, 2);
}

static size_t lookups;

static enum unwind_finding find_counting(struct unwind_code *code, uint64_t address,
					 const struct unwind_table **table, uint64_t *offset)
{
	lookups++;
	return find(code, address, table, offset);
}

START_TEST(a_large_frame_that_a_signal_leads_back_to_is_not_searched_without_end)
{
	enum {
		LINK = 8000,
		CONTEXT = LINK + 2,
		SIZE = (CONTEXT + 32) * 8
	};
	AUTO_FREE struct sampdrv_stack_copy *copy = xcalloc(1, sizeof(*copy) + SIZE);
	uint64_t *words = (uint64_t *)(copy + 1);

	*copy = stack.copy;
	copy->size = SIZE;
	for (size_t i = 0; i < LINK; i++)
		words[i] = STACK;
	words[LINK + 1] = SECOND_FUNCTION;
	words[CONTEXT + 15] = copy->registers[BP] = STACK + LINK * 8UL;
	words[CONTEXT + 20] = STACK;
	words[CONTEXT + 21] = CODE;
	rules[1].kind = UNWIND_SIGNAL;
	frames = (struct unwind_frames){ 1, { CODE } };
	ck_assert_int_eq(unwind_walk(&(struct unwind_source){ copy },
				     &(struct unwind_code){ find_counting, look_ahead }, &frames),
			 SAMPDRV_STACK_NO_RULE);
	ck_assert(frames.depth > 2 && lookups < 20000);
}

START_TEST(a_return_address_that_was_searched_for_must_lead_to_a_root)
{
	rules[1] = frame_at(SP, 16);
	stack.words[3] = SECOND_FUNCTION;
	stack.words[5] = OUTERMOST_FUNCTION;
	assert_walk(SAMPDRV_STACK_WHOLE, 3);
	stack.words[5] = 12345;
	assert_walk(SAMPDRV_STACK_NO_RULE, 1);
}

UNIT_MAIN("walk rules", expressions_compute_what_dwarf_says, bad_expressions_fail_and_say_why,
	  a_popped_register_is_unchanged_only_in_interrupted_code,
	  a_register_is_known_only_if_it_was_given_or_saved,
	  the_stack_pointer_rises_but_in_an_interrupted_vfork,
	  each_way_of_leaving_the_code_or_the_copy_has_its_ending,
	  the_chain_serves_only_frames_that_keep_a_frame_pointer,
	  a_return_address_of_0_is_a_root_unless_another_lies_above,
	  a_frame_pointer_in_doubt_needs_the_codes_word,
	  a_large_frame_that_a_signal_leads_back_to_is_not_searched_without_end,
	  a_return_address_that_was_searched_for_must_lead_to_a_root)
