// SPDX-License-Identifier: GPL-2.0-only
/* Tasks and their samples, from results that are written by hand. */
#include <math.h>

#include "base/clock.h"
#include "tests/unit/recording.h"

#define SHOWN(groups, filters, ...) shown((struct show_options){ __VA_ARGS__ }, groups, filters)
#define TASKS(groups, filters, columns, ...)                                      \
	(SHOWN(groups, filters, .report = "tasks", .format = "csv", __VA_ARGS__), \
	 csv_columns(columns))
#define STILL_OPEN (RESULT_TRACK_OPEN | RESULT_TRACK_CUT_END)

static struct recording recording;

static uint64_t at(uint64_t milliseconds)
{
	return plain_run().start_time + milliseconds * MILLISECOND;
}

static void start(void)
{
	struct result_run run = plain_run();

	enter_scratch();
	recording_start(&recording, &run);
	recording_alphabet(&recording);
}

static void finish(uint64_t time)
{
	recording.next.time = at(time);
	recording_finish(&recording);
}

/* Its times are in milliseconds, and its thread is that of coming samples. */
static void add(enum result_track_kind kind, const char *name, struct result_track_event task)
{
	task.label = result_add_label(&recording.writer, &(struct result_label){ kind, "d", name });
	task.thread = recording.next.thread;
	task.begin = at(task.begin);
	task.end = at(task.end);
	result_add_thread_event(&recording.writer, &task);
}

static void nested(const char *name, uint64_t begin, uint64_t end, uint32_t depth)
{
	add(RESULT_TRACK_TASK, name, (struct result_track_event){ begin, end, .place = depth });
}

/* One in the middle of each millisecond. */
static void samples(uint64_t begin, uint64_t end)
{
	recording_letters(&recording, RESULT_NO_CALLERS, RESULT_STACK_WHOLE, "a");
	for (uint64_t time = begin; time < end; time++, recording.counts.taken++) {
		recording.next.time = at(time) + MILLISECOND / 2;
		result_add_sample(&recording.writer, &recording.next);
		recording.counts.stored++;
	}
}

START_TEST(percentiles_are_of_whole_tasks_and_totals_of_all)
{
	start();
	for (uint64_t length = 1; length <= 100; length++)
		nested("work", 10, 10 + length, 0);
	add(RESULT_TRACK_TASK, "work",
	    (struct result_track_event){ 0, 950, .flags = RESULT_TRACK_CUT_BEGIN });
	finish(1000);
	ck_assert_str_eq(TASKS(NULL, NULL, "Task,Domain,Kind,Count,Cut,Total,Mean"),
			 "work|d|task|101|1|6.000000000|0.050500000\n");
	ck_assert_str_eq(csv_columns("P50,P90,P99,Longest"),
			 "0.050000000|0.090000000|0.099000000|0.100000000\n");
	assert_contains(SHOWN(NULL, NULL, .report = "tasks"), "50.500ms");
	assert_contains(SHOWN(NULL, NULL, .report = "summary"), "-report tasks");
	ck_assert_str_eq(json_query("tasks", "j['rows'][0]['p99']"), "0.099");
}

START_TEST(an_open_task_counts_once_whatever_follows)
{
	start();
	for (uint64_t time = 100; time <= 200; time += 100) {
		result_begin_open_events(&recording.writer, 2);
		add(RESULT_TRACK_TASK, "ends",
		    (struct result_track_event){ 20, time, .flags = STILL_OPEN, 1 });
		add(RESULT_TRACK_TASK, "lasts",
		    (struct result_track_event){ 10, time, .flags = STILL_OPEN });
		result_writer_next_segment(&recording.writer);
		recording_thread(&recording, 100, 100, "app", "app");
	}
	nested("ends", 20, 150, 1);
	finish(200);
	ck_assert_str_eq(TASKS(NULL, NULL, "Task,Count,Cut,Total"),
			 "lasts|1|1|0.190000000\nends|1|0|0.130000000\n");
	assert_contains(SHOWN(NULL, NULL, .report = "hotspots"), "4 ITT tasks were lost");
}

START_TEST(a_time_filter_cuts_tasks)
{
	start();
	nested("before", 0, 100, 0);
	nested("across", 150, 250, 0);
	nested("within", 260, 270, 0);
	add(RESULT_TRACK_MARKER, "late", (struct result_track_event){ 300, 300 });
	finish(1000);
	ck_assert_str_eq(TASKS(NULL, NULL, "Task,Cut,Total,Mean", .time_filter = "0.2:0.3"),
			 "across|1|0.050000000|\nwithin|0|0.010000000|0.010000000\n");
}

START_TEST(a_sample_belongs_to_the_innermost_task_of_its_thread)
{
	start();
	samples(0, 100);
	nested("inner", 20, 30, 1);
	nested("inner", 40, 45, 1);
	nested("outer", 10, 50, 0);
	add(RESULT_TRACK_OVERLAPPED, "first", (struct result_track_event){ 0, 90 });
	add(RESULT_TRACK_OVERLAPPED, "second", (struct result_track_event){ 60, 67 });
	add(RESULT_TRACK_FRAME, "frame", (struct result_track_event){ 0, 100 });
	recording_thread(&recording, 100, 101, "app", "worker");
	samples(0, 50);
	finish(100);
	ck_assert_str_eq(samples_by("task", NULL),
			 "[no task]|60\nfirst|43\nouter|25\ninner|15\nsecond|7\n");
	ck_assert_str_eq(samples_by("task", "task=outer"), "outer|25\ninner|15\n");
	ck_assert_str_eq(samples_by("task", "task=outer task!=inner"), "outer|25\n");
	ck_assert_str_eq(samples_by("task", "task=first"), "first|43\n");
	ck_assert_str_eq(samples_by("thread", "domain=d"), "app|100|90\n");
	ck_assert_str_eq(TASKS("thread", "task=inner", "Thread,Count"), "app|2\n");
}

START_TEST(a_programs_pause_hides_its_own_samples_and_tasks)
{
	start();
	samples(0, 100);
	nested("hidden", 30, 40, 0);
	nested("shown", 50, 70, 0);
	add(RESULT_TRACK_PROCESS_PAUSE, "", (struct result_track_event){ 20, 60 });
	recording_thread(&recording, 200, 200, "db", "db");
	samples(0, 100);
	finish(100);
	ck_assert_str_eq(samples_by("process", NULL), "db|100\napp|60\n");
	ck_assert_str_eq(TASKS(NULL, NULL, "Task"), "shown\n");
	assert_contains(SHOWN(NULL, NULL, .report = "summary"), "40 samples are left out");
}

START_TEST(counters_have_values_of_any_size)
{
	static const double values[] = { 3, -1e300, NAN, INFINITY, 2.5 };

	start();
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		add(RESULT_TRACK_COUNTER, "queue",
		    (struct result_track_event){ i, i, .flags = RESULT_TRACK_VALUED,
						 .value = values[i] });
	finish(10);
	ck_assert_str_eq(TASKS(NULL, NULL, "Kind,Count,Total,Lowest,Highest,Last"),
			 "counter|5||-1e+300|3|2.5\n");
	ck_assert_str_eq(json_query("tasks", "j['rows'][0]['last']"), "2.5");
}

START_TEST(tasks_that_make_no_sense_are_left_out)
{
	start();
	add(RESULT_TRACK_KINDS + 5, "from the future", (struct result_track_event){ 1, 2 });
	nested("too late", 50, 60, 0);
	result_add_thread_event(&recording.writer,
				&(struct result_track_event){ at(1), at(2), .label = 99 });
	finish(10);
	ck_assert_str_eq(TASKS(NULL, NULL, "Task"), "");
	assert_contains(SHOWN(NULL, NULL, .report = "tasks"), "some ITT tasks are left out");
}

START_TEST(a_result_without_tasks_says_how_to_get_them)
{
	start();
	samples(0, 5);
	finish(10);
	assert_contains(SHOWN(NULL, NULL, .report = "tasks"), "INTEL_LIBITTNOTIFY64");
	ck_assert_str_eq(samples_by("task", NULL), "[no task]|5\n");
}

UNIT_MAIN("itt_report", percentiles_are_of_whole_tasks_and_totals_of_all,
	  an_open_task_counts_once_whatever_follows, a_time_filter_cuts_tasks,
	  a_sample_belongs_to_the_innermost_task_of_its_thread,
	  a_programs_pause_hides_its_own_samples_and_tasks, counters_have_values_of_any_size,
	  tasks_that_make_no_sense_are_left_out, a_result_without_tasks_says_how_to_get_them)
