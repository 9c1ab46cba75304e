// SPDX-License-Identifier: GPL-2.0-only
/* Functions that were folded into one piece of code, and aliases, which only look so. */
#include "tests/unit/recording.h"

#define LLD "-ffunction-sections -fuse-ld=lld -Wl,--icf=all"
#define GOLD "-ffunction-sections -fuse-ld=gold -Wl,--icf=all"

#define TWINS                                                                     \
	"#define TWIN(name) LINKAGE __attribute__((noinline)) long name(long n) " \
	"{ return n * n ^ n >> 3; }\n"                                            \
	"TWIN(left)\n"                                                            \
	"TWIN(right)\n"                                                           \
	"volatile long sink;\n"

static const char two_calls[] = TWINS
	"int main(void) { sink = left(sink); sink = right(sink); return 0; }\n";

static struct recording recording;

static void build(const char *source, const char *command)
{
	put_file("a.c", source);
	shell_output("%s -O2 a.c -o app", command);
}

static void start(void)
{
	struct result_run run = plain_run();

	recording_start(&recording, &run);
	recording_module(&recording, 1, RESULT_MODULE_FILE, "app");
	recording_content(&recording, 1, "app");
}

/* The last byte of call number @number, from 1, in the function at @start; and its target. */
static uint64_t call_in(uint64_t start, int number, uint64_t *target)
{
	char *rest;
	uint64_t call = strtoull(
		shell_output(
			"objdump -D -b binary -m i386:x86-64 --start-address=%1$lu "
			"--stop-address=%2$lu app | awk '/call/ && ++n == %3$d { print $1, $NF }'",
			start, start + 256, number),
		&rest, 16);

	ck_assert_uint_ne(call, 0);
	*target = strtoull(rest + 1, NULL, 16);
	return call + 4;
}

/* Samples at the end of @depth calls from main: its call @number, and then each function's first. */
static void add_calls(int number, size_t depth, size_t count)
{
	uint64_t at = offset_of_function("app", "main");
	struct result_frame frames[4];
	uint32_t callers;

	for (size_t i = depth; i; i--, number = 1)
		frames[i] = (struct result_frame){ 1, call_in(at, number, &at) };
	frames[0] = (struct result_frame){ 1, at };
	callers = result_intern_stack(&recording.writer,
				      &(struct result_stack){ RESULT_NO_CALLERS, RESULT_STACK_WHOLE,
							      depth, frames + 1 });
	recording.next.stack = result_intern_stack(&recording.writer,
						   &(struct result_stack){ callers, 0, 1, frames });
	recording_repeat(&recording, count);
}

static void record_both_calls(size_t depth)
{
	uint64_t first, second;

	call_in(offset_of_function("app", "main"), 1, &first);
	call_in(offset_of_function("app", "main"), 2, &second);
	ck_assert_msg(first == second, "nothing was folded");
	start();
	add_calls(1, depth, 3);
	add_calls(2, depth, 2);
	recording_finish(&recording);
}

static const char *stacks(const char *filters)
{
	return shown((struct show_options){ .export_format = "folded" }, NULL, filters);
}

START_TEST(callers_tell_folded_functions_apart)
{
	static const char *const commands[] = {
		"gcc -g -DLINKAGE=static",
		"gcc -g -DLINKAGE= -flto",
		"gcc -gdwarf-4 -DLINKAGE= -fno-ipa-icf " LLD,
		"gcc -g -DLINKAGE=static -fno-ipa-icf " GOLD,
		"clang -g -DLINKAGE= " GOLD,
		"clang -g -DLINKAGE=static " LLD,
	};
	const char *lines;

	enter_scratch();
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		build(two_calls, commands[i]);
		record_both_calls(1);
		ck_assert_str_eq(samples_by("function", NULL), "left|3\nright|2\n");
		ck_assert_str_eq(samples_by("source-function", NULL), "left|3\nright|2\n");
		lines = samples_by("function,source-line", NULL);
		ck_assert_msg(!strstr(lines, "left|a.c:3") && !strstr(lines, "right|a.c:2") &&
				      strstr(lines, "|a.c:"),
			      "%s: %s", commands[i], lines);
	}
}

START_TEST(static_cxx_functions_are_told_apart_by_their_bare_names)
{
	enter_scratch();
	build(two_calls, "g++ -g -DLINKAGE=static -fno-ipa-icf " LLD);
	record_both_calls(1);
	ck_assert_str_eq(samples_by("function", NULL), "left(long)|3\nright(long)|2\n");
	assert_contains(shown((struct show_options){ .report = "annotate" }, NULL,
			      "function=right(long)"),
			"imul");
}

START_TEST(split_dwarf_has_the_calls_too)
{
	enter_scratch();
	build(two_calls, "gcc -g -gsplit-dwarf -DLINKAGE= -fno-ipa-icf " LLD);
	start();
	recording_debug_file(&recording, 1, "app-a.dwo");
	add_calls(2, 1, 2);
	recording_finish(&recording);
	ck_assert_str_eq(samples_by("function", NULL), "right|2\n");
}

/* Gold keeps the calls of both callers, and lld only those of one. */
START_TEST(a_folded_caller_never_lends_its_twins_callee)
{
	static const char source[] = TWINS
		"__attribute__((noinline)) void up(void) { sink = left(sink); }\n"
		"__attribute__((noinline)) void down(void) { sink = right(sink); }\n"
		"int main(void) { up(); down(); return 0; }\n";

	enter_scratch();
	build(source, "gcc -g -DLINKAGE= -fno-ipa-icf " GOLD);
	record_both_calls(2);
	ck_assert_str_eq(stacks(NULL), "app;main;down;right 2000000\napp;main;up;left 3000000\n");
	build(source, "gcc -g -DLINKAGE= -fno-ipa-icf " LLD);
	record_both_calls(2);
	ck_assert_str_eq(stacks(NULL),
			 "app;main;down;[folded] left | right 2000000\napp;main;up;left 3000000\n");
	ck_assert_str_eq(stacks("function=right"), "app;main;down;[folded] left | right 2000000\n");
}

START_TEST(without_dwarf_the_row_has_all_the_names)
{
	static const char *const commands[] = { "gcc -DLINKAGE=static", "clang -DLINKAGE= " LLD,
						"clang -DLINKAGE= " GOLD };

	enter_scratch();
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		build(two_calls, commands[i]);
		record_both_calls(1);
		ck_assert_str_eq(samples_by("function", "function=right"),
				 "[folded] left | right|5\n");
	}
}

START_TEST(a_long_list_is_cut_short_but_each_name_finds_it)
{
	enter_scratch();
	build(TWINS "TWIN(a) TWIN(b) TWIN(c) TWIN(z) int main(void) { return a(sink) + z(sink); }",
	      "clang -DLINKAGE= " LLD);
	record_both_calls(1);
	ck_assert_str_eq(samples_by("function", "function=z"), "[folded] a | b | c | 3 more|5\n");
	ck_assert_str_eq(samples_by("function", "function=main"), "");
}

START_TEST(aliases_are_one_function)
{
	static const char aliases[] =
		"#define ALIAS(name) long name(long) __attribute__((alias(\"work\")));\n"
		"__attribute__((noinline)) long work(long n) { return n * n; }\n"
		"int main(int count, char **words) { return work(count) + 1; }\n"
		"__attribute__((weak)) ALIAS(job) ALIAS(__lib_work) ALIAS(OTHER)\n";
	static const char *const commands[] = { "gcc -DOTHER=run", "gcc -g -DOTHER=run " GOLD,
						"clang -g -DOTHER=run " LLD,
						"gcc -DOTHER=_x_work " LLD };

	enter_scratch();
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		build(aliases, commands[i]);
		start();
		add_calls(1, 1, 1);
		recording_finish(&recording);
		ck_assert_str_eq(samples_by("function", NULL), "work|1\n");
	}
}

START_TEST(both_symbols_of_a_constructor_are_one_function)
{
	enter_scratch();
	build("struct A { A(); int n; }; A::A() : n(7) {} int main() { return 0; }", "g++ " LLD);
	record_file("app", NULL, offset_of_function("app", "_ZN1AC1Ev"), 1);
	ck_assert_str_eq(samples_by("function", NULL), "A::A()|1\n");
}

UNIT_MAIN("folded", callers_tell_folded_functions_apart,
	  static_cxx_functions_are_told_apart_by_their_bare_names, split_dwarf_has_the_calls_too,
	  a_folded_caller_never_lends_its_twins_callee, without_dwarf_the_row_has_all_the_names,
	  a_long_list_is_cut_short_but_each_name_finds_it, aliases_are_one_function,
	  both_symbols_of_a_constructor_are_one_function)
