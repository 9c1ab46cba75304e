// SPDX-License-Identifier: GPL-2.0-only
/* Both walkers at the instructions of real programs, against libdw and the calls really made. */
#include "base/map.h"
#include "tests/unit/unit.h"
#include "tests/walk/stepper.h"

#define PROGRAMS "build/tests/walk/"

/* Each instruction is checked the first time, and when a signal hits it; else once in this many. */
#define STEPS_PER_CHECK 16

/* Each test is a process of its own. */
static struct sampdrv_walker walker;
static uint64_t seed;
static size_t hidden_roots; /* on musl, stacks are whole from the caller of main */
static struct map visited, in_whole_stacks; /* sets of addresses */
static struct {
	size_t checks;
	size_t whole;
	size_t as_libdw;
	size_t beyond_libdw;
	size_t in_nested_signals;
	size_t on_other_stack;
	size_t in_threads;
	size_t whole_in_copy;
	size_t whole_in_memory;
	size_t in_fibers;
	size_t copied_at_leaf;
	size_t copied_later;
	size_t copied_for_caller; /* from the leaf, as lazy binding needs for rbx */
} met;

static void print_frames(const char *title, const struct unwind_frames *frames)
{
	printf("# %s:\n", title);
	for (size_t i = 0; i < frames->depth; i++) {
		AUTO_FREE char *text = tracee_describe(frames->addresses[i]);

		printf("#   %s\n", text);
	}
}

static bool frame_is(const struct stack *stack, size_t from_root, const char *name)
{
	const struct unwind_frames *frames = &stack->frames;
	AUTO_FREE char *text = tracee_describe(
		frames->addresses[frames->depth - 1 - MIN(from_root, frames->depth - 1)]);

	return strstr(text, name);
}

static void require(bool holds, const char *claim, const struct stack *stack,
		    const struct unwind_frames *expected)
{
	if (holds)
		return;
	print_frames("walked", &stack->frames);
	print_frames("expected", expected);
	fflush(stdout);
	ck_abort_msg("%s, but the walk ended with %d", claim, stack->end);
}

static void note_whole(const struct step *step, const struct stack *stack, size_t copied_at)
{
	struct sampdrv_rule leaf = {};

	sampdrv_walk_find_rule(NULL, &tracee.subject, stack->frames.addresses[0], &leaf);
	met.copied_for_caller += copied_at == 1 && leaf.kind == SAMPDRV_RULE_SP;
	met.whole++;
	met.in_nested_signals += step->signals > 1;
	met.on_other_stack += step->on_other_stack;
	met.in_threads += step->tid != tracee.pid;
	met.copied_at_leaf += copied_at == 1;
	met.copied_later += copied_at > 1;
	for (size_t i = 0; i < stack->frames.depth; i++)
		map_put(&in_whole_stacks, stack->frames.addresses[i], &met);
}

static void check_with_referees(const struct step *step, const struct stack *stack)
{
	const struct unwind_frames *frames = &stack->frames;
	bool whole = stack->end == SAMPDRV_STACK_WHOLE;
	struct unwind_frames libdw;

	tracee_ask_libdw(step->tid, &libdw);
	if (whole && libdw.depth > 1 && frames_equal(frames, &libdw)) {
		met.as_libdw++;
		return;
	}
	/* Midway, longjmp and vfork have left their frames, and only their unwind data says so. */
	if (libdw.depth > 1 && frames_start_with(frames, &libdw) &&
	    (frame_is(stack, frames->depth - 1, " __longjmp ") ||
	     frame_is(stack, frames->depth - 1, "vfork ")))
		return;
	require(frames_start_with(&step->calls, frames) || frames_start_with(&libdw, frames),
		"every frame is true", stack, &step->calls);
	require(!whole || (frames_start_with(&step->calls, frames) &&
			   frames->depth + hidden_roots >= step->calls.depth),
		"a whole stack lacks nothing", stack, &step->calls);
	require(whole || !frames_equal(&libdw, &step->calls) ||
			!tracee_has_cfi(frames->addresses[frames->depth - 1]),
		"what libdw can unwind is unwound", stack, &libdw);
	met.beyond_libdw += whole;
}

/* A guess by frame pointer may lead the driver to no code. Such a frame is never recorded. */
static size_t walk_as_recorded(struct stack *stack)
{
	size_t copied_at = walk_in_driver(&tracee.subject, &walker, stack);
	const struct unwind_table *table;
	uint64_t offset;

	stack->frames.depth -= subject_find(&tracee.subject.code,
					    stack->frames.addresses[stack->frames.depth - 1],
					    &table, &offset) == UNWIND_NO_CODE;
	return copied_at;
}

static void check_same(const char *claim, const struct stack *stack, const struct stack *expected,
		       bool may_stop_short)
{
	require(may_stop_short ? frames_start_with(&expected->frames, &stack->frames) :
				 frames_equal(&expected->frames, &stack->frames) &&
					 (stack->end == SAMPDRV_STACK_WHOLE) ==
						 (expected->end == SAMPDRV_STACK_WHOLE),
		claim, stack, &expected->frames);
}

/* A copy cannot reach another stack, and the driver takes only three registers out of a signal. */
static void check_other_ways(const struct step *step, const struct stack *expected)
{
	struct subject *subject = &tracee.subject;
	struct module *late =
		subject->ranges.items[random_below(&seed, subject->ranges.count)].module;
	uint64_t salt = subject->salt;
	struct stack stack;

	walk_in_copy(subject, 0, &stack);
	check_same("the collector alone agrees", &stack, expected,
		   step->on_other_stack && stack.end == SAMPDRV_STACK_OTHER_STACK);
	subject->has_live_memory = true;
	walk_in_copy(subject, 0, &stack);
	check_same("and with memory it goes as far", &stack, expected,
		   expected->end != SAMPDRV_STACK_WHOLE || stack.end == SAMPDRV_STACK_NO_RULE);
	subject->has_live_memory = false;
	late->withheld = true;
	subject->salt = random_below(&seed, UINT64_MAX);
	walk_as_recorded(&stack);
	check_same("a late table changes nothing", &stack, expected,
		   step->signals && stack.end != SAMPDRV_STACK_WHOLE);
	subject->salt = salt;
	late->withheld = false;
}

static void check(const struct step *step)
{
	uint64_t place = step->calls.addresses[0] ^ (uint64_t)step->signals << 56 ^
			 (uint64_t)step->on_other_stack << 63;
	struct stack stack;
	size_t copied_at;

	if (map_put(&visited, place, &met) && !step->entered_handler &&
	    random_below(&seed, STEPS_PER_CHECK))
		return;
	met.checks++;
	copied_at = walk_as_recorded(&stack);
	check_with_referees(step, &stack);
	check_other_ways(step, &stack);
	if (stack.end == SAMPDRV_STACK_WHOLE)
		note_whole(step, &stack, copied_at);
}

/* Fails unless whole stacks went through places whose descriptions have each of the @words. */
static void assert_met(const char *const *words)
{
	struct buffer all = {};

	vector_reserve(&all, in_whole_stacks.count);
	map_for_each(slot, &in_whole_stacks) {
		AUTO_FREE char *text = tracee_describe(slot->key);

		buffer_append(&all, text, strlen(text));
	}
	for (; *words; words++)
		ck_assert_msg(memmem(all.items, all.count, *words, strlen(*words)),
			      "no whole stack went through '%s'", *words);
	buffer_deinit(&all);
}

#define ASSERT_MET(...) assert_met((const char *const[]){ __VA_ARGS__, NULL })

static void run(const char *program, enum stepping how)
{
	step_through(program, how, check);
	printf("# %s: %zu checks, %zu whole, %zu as libdw, %zu beyond it\n", program, met.checks,
	       met.whole, met.as_libdw, met.beyond_libdw);
	fflush(stdout);
}

static void tour(const char *program, enum stepping how)
{
	run(program, how);
	ASSERT_MET(" compare ", " with_alloca ", " over_aligned ", " huge_frame ", " recurse ",
		   " without_frame_pointer ", " jump_back ", "vfork ", "[vdso", ".plt ");
	ck_assert_uint_gt(met.as_libdw, 3000);
	ck_assert_uint_gt(met.whole, met.checks * 995 / 1000);
	ck_assert_uint_gt(met.in_nested_signals, 10);
	ck_assert_uint_gt(met.on_other_stack, 10);
	ck_assert_uint_gt(met.in_threads, 100);
	ck_assert_uint_gt(met.copied_at_leaf, 10);
}

START_TEST(gcc_optimised_from_the_loaders_first_instruction)
{
	tour(PROGRAMS "tour-gcc-O2", STEP_FROM_EXEC);
	ASSERT_MET("ld-linux", " _start ");
	ck_assert_uint_gt(met.copied_later, 10);
	ck_assert_uint_gt(met.copied_for_caller, 500);
}

START_TEST(gcc_unoptimised_at_a_fixed_address)
{
	tour(PROGRAMS "tour-gcc-O0", STEP_FROM_MARK);
}

START_TEST(gcc_static)
{
	tour(PROGRAMS "tour-gcc-static", STEP_FROM_MARK);
}

START_TEST(clang_optimised_with_lld)
{
	tour(PROGRAMS "tour-clang-O2", STEP_FROM_MARK);
}

START_TEST(clang_unoptimised_with_lld)
{
	tour(PROGRAMS "tour-clang-O0", STEP_FROM_MARK);
}

START_TEST(an_exception_in_flight)
{
	run(PROGRAMS "throw", STEP_FROM_MARK);
	ASSERT_MET(" _Unwind_RaiseException ", " _Unwind_Resume ", " clean_up ");
	ck_assert_uint_gt(met.whole, met.checks * 98 / 100);
}

START_TEST(code_without_tables_is_traced)
{
	run(PROGRAMS "tour-no-tables", STEP_FROM_EXEC);
	ASSERT_MET(" compare ", " with_alloca ", " huge_frame ", " recurse ", " in_thread ");
	ck_assert_uint_gt(met.whole, met.checks * 98 / 100);
}

START_TEST(so_is_code_with_frame_pointers_and_traps)
{
	run(PROGRAMS "tour-traps", STEP_FROM_MARK);
	ASSERT_MET(" compare ", " with_alloca ", " over_aligned ", " recurse ", " in_thread ");
	ck_assert_uint_gt(met.whole, met.checks * 98 / 100);
}

/* The stepper does not see that a fiber's stack begins anew, so its frames end with the fiber's. */
static void check_unruly(const struct step *step)
{
	AUTO_FREE char *leaf = tracee_describe(step->calls.addresses[0]);
	struct stack stack;
	size_t inner;

	if (!step->on_other_stack && !strstr(leaf, "setcontext "))
		return check(step);
	walk_as_recorded(&stack);
	if (!strstr(leaf, " nest "))
		return;
	/* It has a root of its own, but for one that ends on 0. */
	inner = stack.frames.depth - !frame_is(&stack, 0, " last_fiber ");
	require(stack.end == SAMPDRV_STACK_WHOLE &&
			frame_is(&stack, stack.frames.depth - inner, "_fiber ") &&
			!memcmp(stack.frames.addresses, step->calls.addresses,
				inner * sizeof(uint64_t)),
		"a fiber's stack is whole at its function", &stack, &step->calls);
	note_whole(step, &stack, 0);
	met.in_fibers++;
}

static void go_through_unruly(const char *program)
{
	step_through(program, STEP_FROM_MARK, check_unruly);
	ASSERT_MET(" copy_in_memory ", " copy_under_rbp ", " empty_cfi ", " keeps_rax ",
		   " switches ", "mpn_", " first_fiber ", " last_fiber ");
	ck_assert_uint_eq(met.whole - met.in_fibers, met.checks);
	ck_assert_uint_gt(met.in_fibers, 20);
}

START_TEST(assembly_generated_code_and_fibers)
{
	go_through_unruly(PROGRAMS "unruly");
}

START_TEST(likewise_where_a_callers_frame_pointer_is_in_rbp)
{
	go_through_unruly(PROGRAMS "unruly-framed");
}

/* Debian's musl has no unwind data. */
static void tour_on_musl(const char *program)
{
	hidden_roots = 1;
	run(program, STEP_FROM_EXEC);
	ASSERT_MET(" over_aligned ", " huge_frame ", " recurse ", " inner_handler ", " in_thread ",
		   " compare ");
	ck_assert_uint_gt(met.whole, met.checks * 97 / 100);
	ck_assert_uint_gt(met.beyond_libdw, 200);
}

START_TEST(musl_dynamic)
{
	tour_on_musl(PROGRAMS "tour-musl");
}

START_TEST(musl_static)
{
	tour_on_musl(PROGRAMS "tour-musl-static");
}

/* Of a function that switches stacks in several places, Go 1.19 leaves only which it is. */
static bool is_same_call(uint64_t walked, uint64_t made)
{
	AUTO_FREE char *ours = walked == made ? NULL : tracee_describe(walked);
	AUTO_FREE char *theirs = ours ? tracee_describe(made) : NULL;

	return !ours || (walked < made && !strcmp(strchr(ours, ' '), strchr(theirs, ' ')));
}

/* The scheduler's stack is whole once it has let go of the goroutine, and so is gogo, which is between two. */
static void check_go_stack(const struct step *step, const struct stack *stack)
{
	const struct unwind_frames *frames = &stack->frames;

	if (stack->end != SAMPDRV_STACK_WHOLE)
		return;
	for (size_t i = 0; i < frames->depth; i++)
		require(i < step->calls.depth &&
				is_same_call(frames->addresses[i], step->calls.addresses[i]),
			"every frame is true", stack, &step->calls);
	require(frames->depth == step->calls.depth || frame_is(stack, 0, " runtime.mcall ") ||
			frame_is(stack, 0, " gogo ") || frame_is(stack, 3, " runtime.goschedImpl "),
		"a whole stack lacks nothing", stack, &step->calls);
}

static void check_go(const struct step *step)
{
	struct subject *subject = &tracee.subject;
	struct stack stack;

	if (map_put(&visited, step->calls.addresses[0] ^ (uint64_t)step->calls.depth << 48, &met) &&
	    !step->entered_handler)
		return;
	met.checks++;
	walk_as_recorded(&stack);
	check_go_stack(step, &stack);
	if (stack.end == SAMPDRV_STACK_WHOLE)
		note_whole(step, &stack, 0);
	walk_in_copy(subject, 0, &stack);
	check_go_stack(step, &stack);
	met.whole_in_copy += stack.end == SAMPDRV_STACK_WHOLE;
	subject->has_live_memory = true;
	walk_in_copy(subject, 0, &stack);
	check_go_stack(step, &stack);
	met.whole_in_memory += stack.end == SAMPDRV_STACK_WHOLE;
	subject->has_live_memory = false;
}

START_TEST(go_across_each_switch_of_stack)
{
	step_through(PROGRAMS "chain", STEP_GOROUTINE, check_go);
	printf("# %zu checks; whole: %zu by the driver, %zu in a copy, %zu with memory\n",
	       met.checks, met.whole, met.whole_in_copy, met.whole_in_memory);
	ASSERT_MET(" runtime.systemstack", " runtime.sigtramp", "[vdso", " in_c ", " main.fromC ",
		   " runtime.copystack ");
	ck_assert_uint_gt(met.whole, met.checks * 97 / 100);
	ck_assert_uint_gt(met.whole_in_memory, met.checks * 97 / 100);
	ck_assert_uint_gt(met.whole_in_copy, met.checks / 5);
}

UNIT_MAIN("walk", gcc_optimised_from_the_loaders_first_instruction,
	  gcc_unoptimised_at_a_fixed_address, gcc_static, clang_optimised_with_lld,
	  clang_unoptimised_with_lld, an_exception_in_flight, code_without_tables_is_traced,
	  so_is_code_with_frame_pointers_and_traps, assembly_generated_code_and_fibers,
	  likewise_where_a_callers_frame_pointer_is_in_rbp, musl_dynamic, musl_static,
	  go_across_each_switch_of_stack)
