// SPDX-License-Identifier: GPL-2.0-only
/* Both walkers on random tables and stacks, under the address and undefined-behaviour sanitizers. */
#include <dwarf.h>

#include "tests/unit/unit.h"
#include "tests/walk/walkers.h"

#define WORLDS 400
#define WALKS_PER_WORLD 40
#define STACK_WORDS 4096
#define CODE 0x400000
#define CODE_SIZE 0x4000
#define MODULES 3
#define RULES 24
#define EXPRESSIONS_SIZE 64
#define PAGE 4096

/* Each test is a process of its own. A world has three modules, and code that has no table. */
static uint64_t seed, stack_start, words[STACK_WORDS];
static uint64_t wildness; /* one choice in this many is absurd */
static bool simple; /* the driver can follow every rule */
static struct buffer tables[MODULES];
static struct module modules[MODULES];
static size_t endings[SAMPDRV_STACK_COPIED + 1];

static size_t read_memory(void *buffer, uint64_t address, size_t size)
{
	/* Code is mostly what moves the stack: push, pop, leave, ret, and the makings of more. */
	static const uint8_t opcodes[] =
		"\x55\x5d\x5b\x5c\xc9\xc3\x48\x48\x89\x8b\x8d\x83\xe5\xec\x24\x74\xff";
	uint64_t offset = address - stack_start;

	if (address - CODE < (uint64_t)MODULES * CODE_SIZE) {
		for (size_t i = 0; i < size; i++)
			((uint8_t *)buffer)[i] =
				opcodes[random_below(&(uint64_t){ address + i }, sizeof(opcodes))];
		return size;
	}
	if (offset >= sizeof(words))
		return 0;
	size = MIN(size, sizeof(words) - offset);
	memcpy(buffer, (char *)words + offset, size);
	return size;
}

static struct subject subject = { .code = { subject_find, subject_look_ahead },
				  .read = read_memory };

static uint64_t below(uint64_t limit)
{
	return random_below(&seed, limit);
}

static bool wild(void)
{
	return !below(wildness);
}

static uint64_t absurd(void)
{
	static const uint64_t edges[] = { 0, PAGE, INT32_MAX, 1ULL << 47, INT64_MAX };

	return below(2) ? below(UINT64_MAX) : edges[below(ARRAY_SIZE(edges))] + below(33) - 16;
}

static uint64_t code_address(void)
{
	return wild() ? absurd() :
			CODE + 1 + below(MODULES * CODE_SIZE + (wild() ? CODE_SIZE : -1));
}

static uint64_t stack_address(size_t above)
{
	if (wild())
		return below(2) ? absurd() : stack_start + below(sizeof(words) + 64) - 32;
	return stack_start + 8 * (above + below(16));
}

static struct unwind_place wild_place(enum unwind_place_kind kind)
{
	int32_t value = (int32_t)(below(4) ? below(256) - 128 : absurd());
	size_t start = below(EXPRESSIONS_SIZE);

	if (kind == UNWIND_SAME || kind == UNWIND_UNDEFINED)
		return (struct unwind_place){ kind };
	if (kind == UNWIND_EXPRESSION || kind == UNWIND_AT_EXPRESSION)
		return (struct unwind_place){ kind, 0, 1 + below(MIN(EXPRESSIONS_SIZE - start, 12)),
					      (int32_t)start };
	return (struct unwind_place){ kind,
				      kind == UNWIND_REGISTER ? below(SAMPDRV_REGISTER_COUNT) : 0,
				      0, value };
}

/* Even words of the stack are mostly frame pointers, and odd ones return addresses. */
static struct unwind_rule random_rule(void)
{
	int32_t size = 16 * (int32_t)(1 + below(wild() ? 400 : 3)) - 8 * wild();
	struct unwind_rule rule = {
		UNWIND_PLACES,
		{ UNWIND_REGISTER, wild() ? SAMPDRV_REGISTER_BP : SAMPDRV_REGISTER_SP, 0, size },
		{ [UNWIND_SAVED_BP] = { UNWIND_AT_CFA, .value = -MIN(size, 16) },
		  [UNWIND_SAVED_IP] = { UNWIND_AT_CFA, .value = -8 } },
	};

	if (!simple && wild() && wild())
		return (struct unwind_rule){ UNWIND_SAVED_CONTEXT + below(4),
					     .cfa.value = (int32_t)absurd(),
					     .flags = below(2) * UNWIND_BP_MAY_BE_STALE };
	if (wild())
		return (struct unwind_rule){ below(5) ?
						     UNWIND_FRAME_POINTER + below(simple ? 4 : 5) :
						     UNWIND_NONE };
	if (wild())
		rule.saved[UNWIND_SAVED_BP] = (struct unwind_place){};
	if (!simple && wild())
		rule.flags = below(4);
	if (!simple && wild())
		rule.cfa = wild_place(below(2) ? UNWIND_REGISTER : UNWIND_EXPRESSION);
	for (size_t i = 0; i < UNWIND_SAVED_COUNT; i++)
		if (!simple && wild())
			rule.saved[i] = wild_place(below(UNWIND_EXPRESSION + 1));
	return rule;
}

static void make_table(struct buffer *table)
{
	struct unwind_header header = { 1 + below(200), RULES, EXPRESSIONS_SIZE };
	struct unwind_row row = { wild() ? below(64) : 0 };

	table->count = 0;
	buffer_append(table, &header, sizeof(header));
	for (size_t i = 0; i < header.row_count; i++) {
		row.rule = below(RULES);
		buffer_append(table, &row, sizeof(row));
		row.offset += 1 + below(2 * CODE_SIZE / header.row_count);
	}
	for (size_t i = 0; i < RULES; i++) {
		struct unwind_rule rule = random_rule();

		buffer_append(table, &rule, sizeof(rule));
	}
	for (size_t i = 0; i < EXPRESSIONS_SIZE; i++) {
		static const uint8_t firsts[] = { 0, DW_OP_dup, DW_OP_plus, DW_OP_lit0,
						  DW_OP_breg0 };

		vector_push(table,
			    below(8) ? firsts[below(sizeof(firsts))] + below(17) : below(256));
	}
}

static void make_world(void)
{
	wildness = 2 << below(10);
	stack_start = below(8) ? 0x7ffc00000000 + 16 * below(PAGE) : (1ULL << 47) - sizeof(words);
	for (size_t i = 0; i < STACK_WORDS; i++)
		words[i] = i % 2 ? code_address() : stack_address(i + 2) & -(wild() ? 1UL : 16UL);
	subject.ranges.count = 0;
	for (size_t i = 0; i <= MODULES; i++)
		vector_push(&subject.ranges,
			    (struct range){ CODE + i * CODE_SIZE, CODE + (i + 1) * CODE_SIZE, 0,
					    i < MODULES ? &modules[i] : NULL });
	for (size_t i = 0; i < MODULES; i++) {
		module_deinit(&modules[i]);
		make_table(&tables[i]);
		module_init(&modules[i], &tables[i]);
	}
	subject.salt = below(UINT64_MAX);
	subject.copy_end = stack_start + sizeof(words);
}

static void choose_registers(void)
{
	size_t top = 16 + 2 * below(STACK_WORDS / 2 - 16);

	for (size_t i = 0; i < SAMPDRV_REGISTER_COUNT; i++)
		subject.registers[i] = stack_address(top);
	subject.registers[SAMPDRV_REGISTER_SP] = wild() ? stack_address(top) :
							  stack_start + 8 * top;
	subject.registers[SAMPDRV_REGISTER_IP] = code_address();
}

static void explore(void (*try_walks)(void))
{
	for (uint64_t world = 0; world < WORLDS; world++) {
		seed = world;
		make_world();
		for (int i = 0; i < WALKS_PER_WORLD; i++) {
			choose_registers();
			try_walks();
		}
	}
	for (int end = SAMPDRV_STACK_WHOLE; end <= SAMPDRV_STACK_NO_TABLE; end++)
		ck_assert_msg(endings[end] > 20, "only %zu walks ended with %d", endings[end], end);
}

/* Check's own assertions are too slow to pass millions of times. */
#define require(condition)                                                       \
	do {                                                                     \
		if (!(condition))                                                \
			ck_abort_msg("at seed %#lx, not: %s", seed, #condition); \
	} while (0)

static void check_alone(const struct stack *stack)
{
	size_t depth = stack->frames.depth;

	require(depth >= 1 && depth <= SAMPDRV_MAX_USER_DEPTH);
	require(stack->end >= SAMPDRV_STACK_WHOLE &&
		(stack->end <= SAMPDRV_STACK_NO_TABLE || stack->end == SAMPDRV_STACK_OTHER_STACK));
	require(stack->end != SAMPDRV_STACK_TOO_DEEP || depth == SAMPDRV_MAX_USER_DEPTH);
	require(stack->frames.addresses[0] == subject.registers[SAMPDRV_REGISTER_IP]);
	endings[stack->end]++;
}

static bool same(const struct stack *a, const struct stack *b)
{
	return a->end == b->end && frames_equal(&a->frames, &b->frames);
}

static void walk_every_way(void)
{
	static struct sampdrv_walker walker;
	struct stack stack;

	modules[below(MODULES)].withheld = !below(4);
	walk_in_driver(&subject, &walker, &stack);
	check_alone(&stack);
	subject.has_live_memory = !below(4);
	walk_in_copy(&subject, below(129), &stack);
	check_alone(&stack);
}

START_TEST(every_walk_ends_within_its_bounds)
{
	explore(walk_every_way);
}

/* The one walker meets all worlds, so its cache is full of other salts' rules. */
static void walk_warm_and_cold(void)
{
	static struct sampdrv_walker warm, cold;
	struct stack first, second;

	memset(&cold, 0, sizeof(cold));
	walk_in_driver(&subject, &cold, &first);
	walk_in_driver(&subject, &warm, &second);
	require(same(&first, &second));
	check_alone(&first);
}

START_TEST(the_rule_cache_changes_no_result)
{
	explore(walk_warm_and_cold);
}

static bool is_code(uint64_t address)
{
	return address - CODE < (MODULES + 1UL) * CODE_SIZE;
}

/* Only the collector can tell that there is no code, and only the driver can read anywhere. */
static void walk_with_both(void)
{
	static struct sampdrv_walker walker;
	struct stack driver, collector;
	const struct unwind_frames *frames = &driver.frames;
	bool was_copied = walk_in_driver(&subject, &walker, &driver);

	walk_in_copy(&subject, subject.registers[SAMPDRV_REGISTER_SP] - stack_start, &collector);
	check_alone(&driver);
	check_alone(&collector);
	if (was_copied || same(&driver, &collector))
		return;
	if (!is_code(frames->addresses[frames->depth - 1])) {
		driver.frames.depth--;
		require(frames_equal(frames, &collector.frames));
	} else if (driver.end == SAMPDRV_STACK_UNREADABLE) {
		require(frames_start_with(&collector.frames, frames));
	} else {
		require(frames_equal(frames, &collector.frames));
		require(driver.end == SAMPDRV_STACK_NO_RULE &&
			collector.end == SAMPDRV_STACK_OTHER_STACK);
	}
}

START_TEST(the_walkers_agree_where_the_driver_decides)
{
	simple = true;
	explore(walk_with_both);
}

START_TEST(the_driver_takes_only_rows_that_it_can_search)
{
	static const struct sampdrv_rule bad[] = {
		{ 0, SAMPDRV_RULE_SP },
		{ 0, SAMPDRV_RULE_BP, 2 },
		{ 1, SAMPDRV_RULE_SIGNAL },
		{ 0, SAMPDRV_RULE_NONE, 1 },
		{ 0, SAMPDRV_RULE_MOVABLE_STACK, 1 },
		{ 0, SAMPDRV_RULE_MOVABLE_STACK + 1 },
	};
	struct sampdrv_row rows[] = { { 4, { 1, SAMPDRV_RULE_SP } },
				      { 5, { 2, SAMPDRV_RULE_BP } } };

	ck_assert(sampdrv_rows_are_valid(rows, 2) && !sampdrv_rows_are_valid(rows, 0));
	ck_assert_int_eq(sampdrv_rows_search(rows, 2, 3).kind, SAMPDRV_RULE_NONE);
	ck_assert_int_eq(sampdrv_rows_search(rows, 2, 4).kind, SAMPDRV_RULE_SP);
	rows[1].offset = 4;
	ck_assert(!sampdrv_rows_are_valid(rows, 2));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		ck_assert(!sampdrv_rows_are_valid(&(struct sampdrv_row){ 0, bad[i] }, 1));
}

UNIT_MAIN("hostile walks", every_walk_ends_within_its_bounds, the_rule_cache_changes_no_result,
	  the_walkers_agree_where_the_driver_decides, the_driver_takes_only_rows_that_it_can_search)
