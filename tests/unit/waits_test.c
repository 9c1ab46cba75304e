// SPDX-License-Identifier: GPL-2.0-only
/* Waits and concurrency, from results whose switches are written by hand. */
#include "base/clock.h"
#include "schedule/schedule.h"
#include "schedule/tracker.h"
#include "tests/unit/recording.h"

#define SHOWN(groups, filters, ...) shown((struct show_options){ __VA_ARGS__ }, groups, filters)
#define TABLE(kind, groups, filters, columns, ...)                               \
	(SHOWN(groups, filters, .report = (kind), .format = "csv", __VA_ARGS__), \
	 csv_columns(columns))
#define WAITS(groups, filters, columns) TABLE("waits", groups, filters, columns)
#define BY_CAUSE() WAITS("cause", NULL, "Cause,Wait Time,Count")
#define HISTOGRAM(filters) TABLE("concurrency", NULL, filters, "Threads,Time")

/* The numbers of the threads. */
enum {
	APP,
	WORKER,
	DB
};

static struct recording recording;

static uint64_t at(uint64_t milliseconds)
{
	return plain_run().start_time + milliseconds * MILLISECOND;
}

static void define_others(void)
{
	recording_thread(&recording, 100, 101, "app", "worker");
	recording_thread(&recording, 200, 200, "db", "db");
	recording_alphabet(&recording);
}

static void start(const char *analysis)
{
	struct result_run run = plain_run();

	run.analysis = analysis;
	enter_scratch();
	recording_start(&recording, &run);
	define_others();
}

static void next_segment(void)
{
	result_writer_next_segment(&recording.writer);
	recording_thread(&recording, 100, 100, "app", "app");
	define_others();
}

static void finish(uint64_t time)
{
	recording.next.time = at(time);
	recording_finish(&recording);
}

static uint32_t stack(const char *letters)
{
	return recording_letters(&recording, RESULT_NO_CALLERS, RESULT_STACK_WHOLE, letters);
}

static void add(struct result_switch event)
{
	event.time = at(event.time);
	result_add_switch(&recording.writer, &event);
}

static void in(uint64_t time, uint32_t thread)
{
	add((struct result_switch){ time, RESULT_SWITCH_IN, thread });
}

static void out(uint64_t time, uint32_t thread, enum result_wait_cause cause, uint64_t object,
		uint32_t where)
{
	add((struct result_switch){ time, RESULT_SWITCH_OUT, thread, cause, object, where });
}

static void block(uint64_t time, uint32_t thread, enum result_wait_cause cause)
{
	out(time, thread, cause, 0, RESULT_NO_STACK);
}

static void wake(uint64_t time, uint32_t thread, uint32_t waker)
{
	add((struct result_switch){ time, RESULT_SWITCH_WAKING, thread, .waker = waker });
}

static void record_service(const char *analysis)
{
	start(analysis);
	in(0, APP);
	in(0, WORKER);
	out(100, WORKER, RESULT_WAIT_FUTEX, 0xabc0, stack("ma"));
	in(100, DB);
	out(200, DB, RESULT_WAIT_FUTEX, 0xabc0, stack("mb"));
	wake(400, WORKER, APP);
	in(410, WORKER);
	out(500, WORKER, RESULT_WAIT_FUTEX, 0xabc0, stack("na"));
	wake(550, WORKER, DB);
	in(550, WORKER);
	block(600, WORKER, RESULT_WAIT_NONE);
	out(700, APP, RESULT_WAIT_IO, 4, stack("mc"));
	wake(900, APP, RESULT_WAKER_INTERRUPT);
	add((struct result_switch){ 900, RESULT_SWITCH_THROTTLED, APP });
	in(950, APP);
	finish(1000);
}

START_TEST(waits_have_their_cause_object_stack_and_waker)
{
	record_service("threading");
	ck_assert_str_eq(WAITS(NULL, NULL,
			       "Cause,Object,Function,Wait Time,Count,Waker,Waker TID,Stack"),
			 "futex|0xabc0|b|0.800000|1|||m;b\n"
			 "futex|0xabc0|a|0.350000|2|app|100|m;a\n"
			 "io|fd 3|c|0.200000|1|[interrupt]||m;c\n"
			 "quota||c|0.050000|1|[interrupt]||m;c\n"
			 "run-queue||a|0.010000|1|app|100|m;a\n");
	ck_assert_str_eq(WAITS("object", "cause=FUTEX", "Average,Longest"),
			 "0.800000000|0.800000000\n0.175000000|0.300000000\n");
	ck_assert_str_eq(WAITS("stack,waker", "object=0x0ABC0 waker=200", "Stack,Waker"),
			 "n;a|db\n");
	ck_assert_str_eq(WAITS("cause", "object=3 stack=m;c", "Cause"), "io\n");
	ck_assert_str_eq(TABLE("waits", "cause", NULL, "Cause,Wait Time",
			       .time_filter = "0.3:0.405"),
			 "futex|0.205000\nrun-queue|0.005000\n");
	assert_contains(SHOWN("stack", "cause=io", .report = "waits"),
			"[interrupt]\n    c\n    m\n");
	ck_assert_str_eq(SHOWN(NULL, "function=m cause!=run_queue", .export_format = "folded",
			       .waits = true),
			 "app;m;a;[futex] 300000000\napp;m;c;[io] 200000000\n"
			 "app;m;c;[quota] 50000000\ndb;m;b;[futex] 800000000\n");
}

START_TEST(the_histogram_has_the_time_for_each_number_of_threads)
{
	record_service("threading");
	ck_assert_str_eq(HISTOGRAM(NULL), "0|0.250000\n1|0.410000\n2|0.340000\n");
	ck_assert_str_eq(HISTOGRAM("thread=worker"), "0|0.760000\n1|0.240000\n");
	ck_assert_str_eq(TABLE("concurrency", "process", NULL, "Process,Average,Threads,Percent"),
			 "app|0.9900|0|25.0000\napp|0.9900|1|51.0000\napp|0.9900|2|24.0000\n"
			 "db|0.1000|0|90.0000\ndb|0.1000|1|10.0000\n");
	ck_assert_str_eq(
		json_query("summary",
			   "j['average_concurrency'], j['wait_time'], j['causes'][0]['count']"),
		"(1.09, 1.41, 3)");
}

START_TEST(the_summary_has_the_tables_of_its_analysis)
{
	static const char *const analyses[] = { "locksandwaits", "concurrency", "threading" };

	for (size_t i = 0; i < ARRAY_SIZE(analyses); i++) {
		const char *text;

		record_service(analyses[i]);
		text = SHOWN(NULL, NULL, .report = "summary");
		assert_contains(text, "1.09 threads at once");
		assert_contains(text, "a lock, a condition");
		ck_assert_int_eq(!!strstr(text, "0xabc0"), i != 1);
		ck_assert_int_eq(!!strstr(text, "34.00%"), i != 0);
	}
}

START_TEST(a_waking_of_a_running_thread_ends_only_a_wait_that_no_other_ends)
{
	start("threading");
	in(0, APP);
	wake(10, APP, DB);
	block(11, APP, RESULT_WAIT_FUTEX);
	in(20, APP);
	wake(30, APP, DB);
	block(31, APP, RESULT_WAIT_IO);
	wake(131, APP, WORKER);
	in(131, APP);
	wake(140, APP, DB);
	block(500, APP, RESULT_WAIT_SLEEP);
	in(700, APP);
	block(710, APP, RESULT_WAIT_RUN_QUEUE);
	wake(715, APP, WORKER);
	in(718, APP);
	finish(1000);
	ck_assert_str_eq(WAITS("cause", NULL, "Cause,Wait Time,Waker"),
			 "sleep|0.200000|\nio|0.100000|worker\nrun-queue|0.017000|db\n");
}

START_TEST(threads_were_running_or_waiting_before_their_first_switch)
{
	start("threading");
	recording.next.thread = DB;
	stack("m");
	recording_repeat(&recording, 5);
	wake(299, APP, DB);
	block(300, APP, RESULT_WAIT_NONE);
	wake(600, WORKER, DB);
	in(700, WORKER);
	finish(1000);
	ck_assert_str_eq(
		WAITS(NULL, NULL, "Cause,Function,Wait Time,Waker,Stack"),
		"earlier|[already waiting]|0.600000|db|\nrun-queue|[no stack]|0.100000|db|\n");
	ck_assert_str_eq(HISTOGRAM(NULL), "0|0.000000\n1|0.400000\n2|0.600000\n");
}

static void find_asleep(uint64_t time, uint32_t thread, uint64_t age, uint32_t where)
{
	add((struct result_switch){ time, RESULT_SWITCH_ASLEEP, thread, RESULT_WAIT_FUTEX, 0xabc0,
				    where, .age = age * MILLISECOND });
}

START_TEST(a_thread_that_is_found_asleep_has_waited_for_as_long_as_it_was_in_sight)
{
	start("threading");
	block(50, DB, RESULT_WAIT_IO);
	find_asleep(100, APP, 5000, stack("ma"));
	find_asleep(100, DB, 100, stack("mb"));
	find_asleep(400, WORKER, 100, RESULT_LATE_STACK);
	add((struct result_switch){ 400, RESULT_SWITCH_STACK, WORKER, .stack = stack("mc") });
	find_asleep(600, APP, 5500, stack("mb"));
	wake(900, WORKER, RESULT_WAKER_INTERRUPT);
	in(900, WORKER);
	finish(1000);
	ck_assert_str_eq(WAITS(NULL, NULL, "Cause,Object,Function,Wait Time,Count"),
			 "futex|0xabc0|a|1.000000|1\n"
			 "io||[no stack]|0.950000|1\n"
			 "futex|0xabc0|c|0.600000|1\n");
	ck_assert_str_eq(TABLE("waits", "function", "cause=futex", "Function,Wait Time",
			       .time_filter = "0.02:0.35"),
			 "a|0.330000\nc|0.050000\n");
	ck_assert_str_eq(HISTOGRAM("process=app"), "0|0.900000\n1|0.100000\n");
}

START_TEST(waits_and_late_stacks_cross_segments)
{
	start("threading");
	out(0, APP, RESULT_WAIT_SLEEP, 0, stack("ma"));
	out(0, WORKER, RESULT_WAIT_SLEEP, 0, RESULT_LATE_STACK);
	out(0, DB, RESULT_WAIT_SLEEP, 0, RESULT_LATE_STACK);
	wake(100, WORKER, APP);
	in(110, WORKER);
	out(120, WORKER, RESULT_WAIT_SLEEP, 0, RESULT_LATE_STACK);
	next_segment();
	add((struct result_switch){ 0, RESULT_SWITCH_STACK, WORKER, .stack = stack("mb") });
	add((struct result_switch){ 0, RESULT_SWITCH_STACK, DB, .stack = stack("mc") });
	in(500, APP);
	finish(1000);
	ck_assert_str_eq(WAITS("function", NULL, "Function,Wait Time"),
			 "c|1.000000\n[no stack]|0.880000\na|0.500000\nb|0.110000\n");
}

START_TEST(stacks_that_never_come_lose_no_time)
{
	const uint64_t count = PROFILE_MAX_HELD + 10;

	start("threading");
	for (uint64_t i = 0; i < count; i++) {
		out(2 * i, APP, RESULT_WAIT_IO, 0, RESULT_LATE_STACK);
		in(2 * i + 1, APP);
	}
	finish(2 * count);
	ck_assert_str_eq(BY_CAUSE(), "io|262.154000|262154\n");
}

START_TEST(the_function_is_the_caller_of_the_library)
{
	struct result_frame frames[] = { { 1, 0x6100 }, { 2, 0x10 }, { 3, 0x20 }, { 3, 0x30 } };

	start("threading");
	recording_module(&recording, 2, RESULT_MODULE_FILE, "/lib/libc.so.6");
	recording_module(&recording, 3, RESULT_MODULE_FILE, "/bin/app");
	for (uint32_t i = 0; i < 2; i++)
		out(100ULL * i, i, RESULT_WAIT_FUTEX, 0,
		    result_intern_stack(&recording.writer,
					&(struct result_stack){ RESULT_NO_CALLERS,
								RESULT_STACK_WHOLE, 4 - 2 * i,
								frames }));
	finish(1000);
	ck_assert_str_eq(WAITS("module,function", NULL, "Module,Function"),
			 "app|func@0x20\nlibc.so.6|func@0x10\n");
}

static void record_three_segments(bool with_gap)
{
	start("threading");
	block(100, APP, RESULT_WAIT_FUTEX);
	block(150, WORKER, RESULT_WAIT_FUTEX);
	in(200, DB);
	next_segment();
	add((struct result_switch){ 300, with_gap ? RESULT_SWITCH_GAP : RESULT_SWITCH_IN, APP });
	next_segment();
	wake(800, WORKER, DB);
	in(810, WORKER);
	wake(820, DB, WORKER);
	finish(1000);
}

START_TEST(a_loss_makes_no_long_wait)
{
	static const char *const harms[] = { "true", "rm", "truncate -s -1" };

	for (size_t i = 0; i < ARRAY_SIZE(harms); i++) {
		record_three_segments(!i);
		shell_output("%s $(ls -d r0* | tail -n 1)/segments/00000002", harms[i]);
		ck_assert_str_eq(BY_CAUSE(), "futex|0.150000|2\nrun-queue|0.010000|1\n");
		assert_contains(shell_output("cat err"), "context switches are missing");
	}
}

START_TEST(a_pause_cuts_waits_and_is_not_observed)
{
	start("threading");
	in(0, DB);
	block(100, APP, RESULT_WAIT_FUTEX);
	block(201, DB, RESULT_WAIT_IO);
	in(699, DB);
	wake(800, APP, DB);
	in(800, APP);
	result_add_pause(&recording.writer, at(200), at(700));
	finish(1000);
	ck_assert_str_eq(BY_CAUSE(), "earlier|0.100000|1\nfutex|0.100000|1\n");
	assert_contains(shell_output("cat err"), "where the collection was paused");
	ck_assert_str_eq(HISTOGRAM(NULL), "0|0.000000\n1|0.200000\n2|0.300000\n");
}

static void add_nonsense(unsigned int *seed, uint64_t time)
{
	const uint32_t numbers[] = { 0, 1, 2, 0, 1, 2, RESULT_LATE_STACK, RESULT_NO_STACK, 77 };

	add((struct result_switch){
		time - rand_r(seed) % 3,
		rand_r(seed) % (rand_r(seed) % 10 ? 5 : RESULT_SWITCH_KINDS),
		rand_r(seed) % 200 ? rand_r(seed) % 3 : 77, rand_r(seed) % 14,
		-(uint64_t)(rand_r(seed) % 3), numbers[rand_r(seed) % ARRAY_SIZE(numbers)],
		numbers[rand_r(seed) % ARRAY_SIZE(numbers)], UINT64_MAX >> rand_r(seed) % 64 });
}

START_TEST(no_sequence_gives_a_thread_more_time_than_there_was)
{
	unsigned int seed = 1;

	start("threading");
	stack("ma");
	for (uint64_t time = 0; time < 20000; time++) {
		add_nonsense(&seed, time);
		if (time % 3000 == 2999)
			result_add_pause(&recording.writer, at(time), at(time + 20));
		if (time == 9000)
			next_segment();
	}
	finish(20000);
	SHOWN("tid", NULL, .report = "waits", .format = "json");
	ck_assert_str_eq(json_in_output("[1 < r['wait_time'] < 20 for r in j['rows']]"),
			 "[True, True, True]");
	ck_assert_str_eq(
		json_query(
			"concurrency",
			"[r['threads'] for r in j['rows']], sum(r['time'] for r in j['rows']) < 20"),
		"([0, 1, 2, 3], True)");
}

static struct error *refusal(const char *report, char *filter)
{
	return show_report(
		&(struct show_options){ .report = report, .filters = { &filter, !!filter } });
}

START_TEST(what_cannot_be_answered_is_refused)
{
	struct error *error;

	start("hotspots");
	finish(10);
	error = refusal("waits", NULL);
	assert_contains(error->remedy, "-collect locksandwaits");
	assert_error(error, "no context switches");
	assert_error(refusal("concurrency", NULL), "no context switches");
	assert_error(refusal("hotspots", "cause=io"), "'cause' does not apply");
	assert_error(refusal("waits", "cpu=1"), "'cpu' does not apply");
	assert_error(refusal("concurrency", "function=a"), "'function' does not apply");
	assert_error(refusal("waits", "cause=mutex"), "no cause 'mutex'");
	start("locksandwaits");
	finish(10);
	assert_contains(SHOWN(NULL, NULL, .report = "waits"), "no waits");
}

static void print_wait(void *out, const struct profile_sample *sample)
{
	fprintf(out, "%s %d+%d, ", profile_causes[sample->wait->cause].name,
		(int)(sample->time / MILLISECOND), (int)(sample->weight / MILLISECOND));
}

START_TEST(a_wait_has_the_time_of_its_beginning)
{
	const struct profile_filter filter = { .range.begin = 50 * MILLISECOND };
	AUTO_FREE char *text = NULL;
	struct profile profile;
	struct profile_query query;
	size_t size;
	FILE *list = open_memstream(&text, &size);

	start("threading");
	block(10, APP, RESULT_WAIT_SLEEP);
	wake(100, WORKER, DB);
	in(120, WORKER);
	result_add_pause(&recording.writer, at(200), at(400));
	block(500, DB, RESULT_WAIT_DISK);
	finish(1000);
	assert_ok(profile_init(&profile, NULL));
	profile_query_init(&query, &profile, &filter);
	assert_ok(profile_schedule_replay(&query, &(struct profile_schedule_visitor){ print_wait },
					  list));
	profile_query_deinit(&query);
	profile_deinit(&profile);
	fclose(list);
	ck_assert_str_eq(text, "earlier 50+50, run-queue 100+20, sleep 50+150, disk 500+500, ");
}

UNIT_MAIN("waits", waits_have_their_cause_object_stack_and_waker,
	  a_wait_has_the_time_of_its_beginning,
	  the_histogram_has_the_time_for_each_number_of_threads,
	  the_summary_has_the_tables_of_its_analysis,
	  a_waking_of_a_running_thread_ends_only_a_wait_that_no_other_ends,
	  threads_were_running_or_waiting_before_their_first_switch,
	  a_thread_that_is_found_asleep_has_waited_for_as_long_as_it_was_in_sight,
	  waits_and_late_stacks_cross_segments, stacks_that_never_come_lose_no_time,
	  the_function_is_the_caller_of_the_library, a_loss_makes_no_long_wait,
	  a_pause_cuts_waits_and_is_not_observed,
	  no_sequence_gives_a_thread_more_time_than_there_was, what_cannot_be_answered_is_refused)
