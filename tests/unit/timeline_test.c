// SPDX-License-Identifier: GPL-2.0-only
/* Time: the timeline, -time-filter, marks and pauses. */
#include "base/clock.h"
#include "cli/options/values.h"
#include "profile/extent.h"
#include "tests/unit/recording.h"

#define SHOWN(groups, ...) shown((struct show_options){ __VA_ARGS__ }, groups, NULL)
#define TIMELINE(groups, columns, ...) \
	(SHOWN(groups, .report = "timeline", .format = "csv", __VA_ARGS__), csv_columns(columns))
#define SUMMARY(range, expression)                                                   \
	(SHOWN(NULL, .report = "summary", .format = "json", .time_filter = (range)), \
	 json_in_output(expression))

static struct recording recording;

/* On the samples' clock. */
static uint64_t at(uint64_t milliseconds)
{
	return plain_run().start_time + milliseconds * MILLISECOND;
}

static void start_run(const struct result_run *run)
{
	enter_scratch();
	recording_start(&recording, run);
	recording_alphabet(&recording);
}

static void start(void)
{
	struct result_run run = plain_run();

	start_run(&run);
}

/* Keeps one CPU busy. */
static void run(const char *letters, uint64_t begin, uint64_t end)
{
	recording.next.time = at(begin) - MILLISECOND;
	recording_letters(&recording, RESULT_NO_CALLERS, RESULT_STACK_WHOLE, letters);
	recording_repeat(&recording, end - begin);
}

static void finish(uint64_t end)
{
	recording.next.time = at(end);
	recording_finish(&recording);
}

/* A quiet second, one of two busy CPUs, a paused one and a half, and a busy half. */
static void record_spike(void)
{
	start();
	run("mb", 1000, 2000);
	run("ma", 0, 100);
	run("mc", 3500, 4000);
	recording_thread(&recording, 200, 200, "db", "db");
	run("mb", 1000, 1500);
	run("md", 1500, 2000);
	recording_thread(&recording, 0, 0, "swapper/0", "swapper/0");
	run("i", 100, 1000);
	result_add_mark(&recording.writer, at(3600), "");
	result_add_mark(&recording.writer, at(1000), "=load\033[2J");
	result_add_pause(&recording.writer, at(3000), at(3500));
	result_add_pause(&recording.writer, at(2000), at(2500));
	result_add_pause(&recording.writer, at(2000), at(3100));
	finish(4000);
}

START_TEST(each_interval_has_its_cpu_use_and_top_function)
{
	record_spike();
	ck_assert_str_eq(
		SHOWN(NULL, .report = "timeline", .format = "csv", .interval = "1"),
		"Begin,End,Paused,Samples,CPU Time,CPU Use,Module,Function,Percent,Marks\n"
		"0.000000,1.000000,0.000000,100,0.100000,10.0000,vmlinux,a,100.0000,\n"
		"1.000000,2.000000,0.000000,2000,2.000000,200.0000,vmlinux,b,75.0000,"
		"'=load\\x1b[2J\n"
		"2.000000,3.000000,1.000000,0,0.000000,,,,,\n"
		"3.000000,4.000000,0.500000,500,0.500000,100.0000,vmlinux,c,100.0000,(mark)\n");
	assert_contains(
		SHOWN(NULL, .report = "timeline", .interval = "1000ms"),
		"10.00%  #                     100.00%  vmlinux  a\n"
		"1.000s  2.000s  0.000s    2,000    2.000s  200.00%  ####################   75.00%"
		"  vmlinux  b\n"
		"--> mark at 1.000s: =load\\x1b[2J\n"
		"2.000s  3.000s  1.000s        0    0.000s           (paused)\n");
	ck_assert_str_eq(json_query("timeline",
				    "j['interval'], j['row_count'], "
				    "[j['rows'][i]['cpu_use'] for i in (0, 5, 10, 25)]"),
			 "(0.1, 40, [100.0, 0.0, 200.0, None])");
}

START_TEST(a_grouped_timeline_has_a_row_for_each_group)
{
	record_spike();
	ck_assert_str_eq(TIMELINE("function", "Function,CPU Use,Percent", .interval = "1"),
			 "a|10.0000|100.0000\nb|150.0000|75.0000\nd|50.0000|25.0000\n||\n"
			 "c|100.0000|100.0000\n");
	ck_assert_str_eq(TIMELINE("function", "Function", .interval = "1", .limit = 1),
			 "a\nb\n\nc\n");
}

START_TEST(the_last_interval_takes_a_sliver_and_the_last_moment)
{
	start();
	run("a", 0, 2101);
	finish(2100);
	ck_assert_str_eq(TIMELINE(NULL, "End,Samples", .interval = "1"),
			 "1.000000|1000\n2.100000|1101\n");
	ck_assert_str_eq(TIMELINE(NULL, "Begin,CPU Use", .interval = "1", .time_filter = ".5:2"),
			 "0.500000|100.0000\n1.500000|100.0000\n");
	ck_assert_str_eq(TIMELINE(NULL, "End,Samples", .interval = "1h"), "2.100000|2101\n");
}

START_TEST(a_range_has_its_own_totals_in_every_report)
{
	const char *figures = "j['elapsed_time'], j['paused_time'], j['cpu_time'], j['cpu_use']";

	record_spike();
	ck_assert_str_eq(SUMMARY(NULL, figures), "(4.0, 1.5, 3.5, 104.0)");
	ck_assert_str_eq(SUMMARY("1.5:2.5", figures), "(1.0, 0.5, 1.0, 200.0)");
	ck_assert_str_eq(SUMMARY("3:1h", figures), "(1.0, 0.5, 0.5, 100.0)");
	ck_assert_str_eq(SUMMARY("2:3", figures), "(1.0, 1.0, 0.0, None)");
	SHOWN(NULL, .report = "hotspots", .format = "csv", .time_filter = "1:2");
	ck_assert_str_eq(csv_columns("Function,Percent"), "b|75.0000\nd|25.0000\n");
	SHOWN(NULL, .report = "top-down", .format = "csv", .time_filter = "1999ms:3501ms");
	ck_assert_str_eq(csv_columns("Function,Total Samples"), "m|3\nb|1\nc|1\nd|1\n");
	ck_assert_str_eq(SHOWN(NULL, .export_format = "folded", .time_filter = ":50ms"),
			 "app;m;a 50000000\n");
	assert_contains(SHOWN(NULL, .report = "callers", .time_filter = "3:"),
			"from 3.000 s to 4.000 s, of 4.000 s");
}

START_TEST(the_summary_has_the_marks_and_pauses_of_its_range)
{
	record_spike();
	assert_contains(SHOWN(NULL, .report = "summary"), "4.000 s\nPaused     1.500 s of that\n");
	assert_contains(shell_output("cat out"), "1.000 s: =load\\x1b[2J\n           3.600 s\n");
	ck_assert_str_eq(SUMMARY("3:", "j['marks'], j['pauses']"),
			 "([{'time': 3.6, 'text': ''}], [{'begin': 3.0, 'end': 3.5}])");
	ck_assert_str_eq(SUMMARY(":1", "j['marks'], j['pauses']"), "([], [])");
}

START_TEST(odd_times_and_floods_of_marks_are_survived)
{
	start();
	run("a", 0, 1000);
	result_add_pause(&recording.writer, 0, at(100));
	result_add_pause(&recording.writer, at(900), UINT64_MAX);
	result_add_pause(&recording.writer, at(600), at(500));
	for (int i = 0; i <= PROFILE_MAX_MARKS; i++)
		result_add_mark(&recording.writer, i, "early");
	finish(1000);
	ck_assert_str_eq(SUMMARY(NULL, "j['paused_time'], len(j['marks']), j['marks'][-1]['time']"),
			 "(0.2, 10000, 0.0)");
	assert_contains(SHOWN(NULL, .report = "summary"), "only the first 10000 marks");
	start();
	recording.next.time = UINT64_MAX;
	recording_finish(&recording);
	ck_assert_str_eq(json_query("timeline", "j['row_count'] <= 40"), "True");
	assert_error(show_report(&(struct show_options){ .report = "timeline", .interval = "1" }),
		     "more than 100000 intervals");
}

START_TEST(without_a_clock_there_are_bars_but_no_cpu_use)
{
	struct result_run branches = plain_run();

	branches.events[0] = (struct result_event){ "branches", "branches", 1000, ALL_MODES };
	start_run(&branches);
	run("a", 0, 1500);
	finish(2000);
	ck_assert_str_eq(TIMELINE(NULL, "Samples,CPU Use", .interval = "1"), "1000|\n500|\n");
	assert_contains(SHOWN(NULL, .report = "timeline", .interval = "1"), " 500  ##########  ");
}

START_TEST(bad_times_are_refused)
{
	static const char *const malformed[] = { "2", "a:b", "-1:2", "1:2:3", "s:", "1x:", ".:" };
	uint64_t begin, end;

	assert_ok(value_time_range("-t", " 0 : 1.5 m", &begin, &end));
	ck_assert(begin == 0 && end == 90 * SECOND);
	for (size_t i = 0; i < ARRAY_SIZE(malformed); i++)
		assert_error(value_time_range("-t", malformed[i], &begin, &end), "-t cannot be");
	assert_error(value_time_range("-t", "2:2", &begin, &end), "does not end after");
	assert_error(value_time_range("-t", ":0", &begin, &end), "does not end after");
	record_spike();
	assert_error(
		show_report(&(struct show_options){ .report = "summary", .time_filter = "4:" }),
		"ends after 4.000 s");
	assert_error(show_report(&(struct show_options){ .report = "timeline", .interval = "1us" }),
		     "-interval cannot be");
	assert_error(show_report(&(struct show_options){ .report = "hotspots", .interval = "1" }),
		     "does not apply");
}

UNIT_MAIN("timeline", each_interval_has_its_cpu_use_and_top_function,
	  a_grouped_timeline_has_a_row_for_each_group,
	  the_last_interval_takes_a_sliver_and_the_last_moment,
	  a_range_has_its_own_totals_in_every_report,
	  the_summary_has_the_marks_and_pauses_of_its_range,
	  odd_times_and_floods_of_marks_are_survived, without_a_clock_there_are_bars_but_no_cpu_use,
	  bad_times_are_refused)
