// SPDX-License-Identifier: GPL-2.0-only
/* Reading call stacks: chains of records, their endings, and the folded export. */
#include "query/tree.h"
#include "tests/unit/recording.h"

#define NONE RESULT_NO_CALLERS
#define WHOLE RESULT_STACK_WHOLE
#define SHOWN(...) shown((struct show_options){ __VA_ARGS__ }, NULL, NULL)

static struct recording recording;

static void start(void)
{
	struct result_run run = plain_run();

	enter_scratch();
	recording_start(&recording, &run);
	recording_alphabet(&recording);
	recording.next.weight = 1;
}

static uint32_t add(uint32_t callers, uint32_t end, const char *letters, size_t count)
{
	uint32_t stack = recording_letters(&recording, callers, end, letters);

	recording_repeat(&recording, count);
	return stack;
}

static uint32_t add_frame(uint32_t callers, uint32_t end, uint32_t module, uint64_t offset)
{
	return result_intern_stack(
		&recording.writer,
		&(struct result_stack){ callers, end, 1,
					&(struct result_frame){ module, offset } });
}

static const char *folded(const char *filters)
{
	return shown((struct show_options){ .export_format = "folded" }, NULL, filters);
}

START_TEST(two_queries_on_one_profile_keep_their_own_totals)
{
	struct profile_filter filter = {};
	struct profile_query all, some;
	struct profile profile;

	start();
	add(NONE, WHOLE, "ma", 3);
	add(NONE, WHOLE, "mb", 2);
	recording_finish(&recording);
	assert_ok(profile_init(&profile, NULL));
	assert_ok(profile_filter_add(&filter, "function=b"));
	profile_query_init(&all, &profile, NULL);
	profile_query_init(&some, &profile, &filter);
	assert_ok(profile_replay(&all, NULL, NULL));
	assert_ok(profile_replay(&some, NULL, NULL));
	ck_assert_uint_eq(all.samples, 5);
	ck_assert_uint_eq(some.samples, 2);
	profile_query_deinit(&all);
	profile_query_deinit(&some);
	profile_filter_deinit(&filter);
	profile_deinit(&profile);
}

START_TEST(a_chain_of_records_is_one_stack)
{
	uint32_t outer;

	start();
	outer = add(NONE, WHOLE, "ma", 0);
	add(add(add(outer, 0, "b", 2), 0, "cd", 0), 0, "e", 3);
	add(NONE, WHOLE, "mab", 5);
	result_writer_next_segment(&recording.writer);
	recording_thread(&recording, 100, 100, "app", "app");
	add(add(NONE, WHOLE, "t", 0), 0, "b", 1);
	recording_finish(&recording);
	ck_assert_str_eq(folded(NULL), "app;m;a;b 7\napp;m;a;b;c;d;e 3\napp;t;b 1\n");
	ck_assert_str_eq(shell_output("cat err"), "");
	ck_assert_str_eq(samples_by("function", NULL), "b|8\ne|3\n");
	ck_assert_str_eq(folded("function=a function!=d"), "app;m;a;b 7\n");
	ck_assert_str_eq(samples_by("function", "function=a"), "");
	assert_contains(SHOWN(.report = "summary"), "Stacks     100.0% whole\n");
}

static void record_endings(void)
{
	start();
	recording_module(&recording, 2, RESULT_MODULE_FILE, "/lib/ld-musl.so");
	add(NONE, WHOLE, "ma", 80);
	add(add_frame(NONE, RESULT_STACK_NO_RULE, 2, 0x10), 0, "a", 9);
	add(NONE, RESULT_STACK_NO_RULE, "a", 3);
	add(NONE, RESULT_STACK_TOO_DEEP, "ba", 7);
	add(NONE, 200, "a", 1);
	add(NONE, RESULT_STACK_LEAF_ONLY, "a", 50);
	recording_finish(&recording);
}

START_TEST(a_stack_that_is_not_whole_hangs_under_its_reason)
{
	record_endings();
	ck_assert_str_eq(folded(NULL), "app;[broken: no unwind data];a 3\n"
				       "app;[broken: no unwind data];func@0x10;a 9\n"
				       "app;[broken: unknown reason];a 1\n"
				       "app;[truncated];b;a 7\n"
				       "app;a 50\n"
				       "app;m;a 80\n");
	assert_contains(shell_output("cat err"), "20% of stacks are not whole");
	ck_assert_str_eq(samples_by("stack-end", NULL),
			 "whole|80\nleaf-only|50\nno-unwind-data|12\ntruncated|7\nother|1\n");
	ck_assert_str_eq(folded("Stack-End=[Truncated]"), "app;[truncated];b;a 7\n");
	ck_assert_str_eq(samples_by("function", "stack-end!=whole"), "a|70\n");
	assert_error(profile_filter_add(&(struct profile_filter){}, "stack-end=hole"), "'hole'");
}

START_TEST(the_summary_says_where_stacks_ended_and_why)
{
	record_endings();
	ck_assert_str_eq(json_query("summary",
				    "[j['stacks'][k] for k in "
				    "('samples', 'leaf_only', 'whole', 'whole_percent')]"),
			 "[100, 50, 80, 80.0]");
	ck_assert_str_eq(json_in_output("[(k, e['percent'], e['module'], e['module_samples']) "
					"for k, e in j['stacks']['endings'].items()]"),
			 "[('no-unwind-data', 12.0, 'ld-musl.so', 9), "
			 "('truncated', 7.0, 'vmlinux', 7), ('other', 1.0, 'vmlinux', 1)]");
	assert_contains(SHOWN(.report = "summary"), "80.0% whole");
	assert_contains(
		SHOWN(.report = "summary"),
		"12.00% [broken: no unwind data], 75.0% of them in ld-musl.so: the code has");
	assert_contains(SHOWN(.report = "hotspots"), "20% of stacks are not whole");
}

START_TEST(callers_in_a_damaged_chunk_show_as_lost)
{
	uint64_t sound;
	uint32_t outer;

	start();
	add(NONE, WHOLE, "ta", 1);
	ck_assert(result_writer_flush(&recording.writer));
	sound = recording.writer.bytes_written;
	outer = add(NONE, WHOLE, "mb", 0);
	ck_assert(result_writer_flush(&recording.writer));
	add(add(outer, WHOLE, "c", 0), WHOLE, "d", 2);
	recording.next.stack = outer;
	recording_repeat(&recording, 4);
	recording_finish(&recording);
	shell_output("printf XXXX | dd of=r000/segments/00000001 bs=1 seek=%d conv=notrunc 2>&1",
		     (int)sound + 20);
	ck_assert_str_eq(folded(NULL), "app;[broken: callers lost];[unknown] 4\n"
				       "app;[broken: callers lost];c;d 2\n"
				       "app;t;a 1\n");
}

START_TEST(callers_are_never_taken_from_a_loop_or_another_segment)
{
	start();
	ck_assert_uint_eq(add(0, WHOLE, "a", 1), 0);
	ck_assert_uint_eq(add(2, WHOLE, "b", 2), 1);
	add(1, WHOLE, "c", 3);
	ck_assert_uint_eq(add(NONE, WHOLE, "m", 0), 3);
	result_writer_next_segment(&recording.writer);
	recording_thread(&recording, 100, 100, "app", "app");
	add(3, WHOLE, "d", 4);
	recording_finish(&recording);
	ck_assert_str_eq(folded(NULL), "app;[broken: callers lost];a 1\n"
				       "app;[broken: callers lost];b 2\n"
				       "app;[broken: callers lost];b;c 3\n"
				       "app;[broken: callers lost];d 4\n");
}

START_TEST(a_chain_without_end_is_cut)
{
	static char letters[5001];
	uint32_t stack;

	start();
	stack = add(NONE, WHOLE, "m", 0);
	for (int i = 0; i < 200000; i++)
		stack = add(stack, 0, "a", 1);
	memset(letters, 'b', sizeof(letters) - 1);
	add(NONE, WHOLE, letters, 1);
	recording_finish(&recording);
	ck_assert_str_eq(samples_by("stack-end,function", NULL),
			 "truncated|a|198977\nwhole|a|1023\ntruncated|b|1\n");
	folded(NULL);
	ck_assert_str_eq(shell_output("awk -F';' 'NF > n { n = NF } END { print n }' out"),
			 "1026\n");
}

START_TEST(a_tree_beyond_its_limit_is_refused)
{
	struct profile_tree fitting = { .max_nodes = 4 }, tight = { .max_nodes = 3 };
	struct profile profile;
	struct profile_query query;

	start();
	add(NONE, WHOLE, "mabc", 1);
	recording_finish(&recording);
	assert_ok(profile_init(&profile, NULL));
	profile_query_init(&query, &profile, NULL);
	assert_ok(profile_tree_build(&fitting, &query));
	profile_query_deinit(&query);
	profile_query_init(&query, &profile, NULL);
	assert_error(profile_tree_build(&tight, &query), "more than 3 calls");
	profile_tree_deinit(&fitting);
	profile_tree_deinit(&tight);
	profile_query_deinit(&query);
	profile_deinit(&profile);
}

/* A file that is no ELF file gets a warning, but only from whoever parses it. */
START_TEST(a_file_of_callers_alone_is_read_only_for_stacks)
{
	start();
	put_file("junk", "no ELF file");
	recording_module(&recording, 2, RESULT_MODULE_FILE, "/bin/junk");
	recording_content(&recording, 2, "junk");
	add(add_frame(NONE, WHOLE, 2, 4), 0, "a", 1);
	recording_finish(&recording);
	ck_assert_str_eq(folded(NULL), "app;func@0x4;a 1\n");
	assert_contains(shell_output("cat err"), "warning: junk: ");
	shell_output("rm $(grep -l 'no ELF' r000/files/*)");
	ck_assert_str_eq(json_query("summary", "j['warnings']"), "[]");
	ck_assert_str_eq(json_query("hotspots", "j['warnings']"), "[]");
	folded(NULL);
	assert_contains(shell_output("cat err"), "damaged or missing");
}

UNIT_MAIN("stack", two_queries_on_one_profile_keep_their_own_totals,
	  a_chain_of_records_is_one_stack, a_stack_that_is_not_whole_hangs_under_its_reason,
	  the_summary_says_where_stacks_ended_and_why, callers_in_a_damaged_chunk_show_as_lost,
	  callers_are_never_taken_from_a_loop_or_another_segment, a_chain_without_end_is_cut,
	  a_tree_beyond_its_limit_is_refused, a_file_of_callers_alone_is_read_only_for_stacks)
