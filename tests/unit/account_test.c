// SPDX-License-Identifier: GPL-2.0-only
/* CPU time by the kernel's accounts, time without samples, and ratios that rest on too few. */
#include <sys/wait.h>

#include "base/clock.h"
#include "target/family.h"
#include "tests/unit/recording.h"

#define START SECOND /* that of plain_run() */
#define PERIOD 1000000

static struct recording recording;

static void start(struct result_run run)
{
	enter_scratch();
	recording_start(&recording, &run);
	recording.counts.frequency = 0;
	recording_alphabet(&recording);
}

/* Samples of @function, a millisecond apart, from @begin milliseconds on. */
static void run_on(uint32_t cpu, uint64_t begin, const char *function, size_t count)
{
	recording.next.cpu = cpu;
	recording.next.time = START + begin * MILLISECOND - 1;
	recording_letters(&recording, RESULT_NO_CALLERS, RESULT_STACK_WHOLE, function);
	recording_repeat(&recording, count);
}

/* Times are in milliseconds. Time without samples goes to the current thread. */
static void charge(uint32_t kind, uint32_t id, uint64_t begin, uint64_t end, uint64_t time,
		   uint64_t periods, uint32_t flags)
{
	result_add_account(&recording.writer,
			   &(struct result_account){ kind, 0, id, recording.next.thread, flags,
						     START + begin * MILLISECOND,
						     START + end * MILLISECOND, time * MILLISECOND,
						     periods * PERIOD });
}

static const char *rows(const char *groups, const char *filters, const char *columns)
{
	shown((struct show_options){ .report = "hw-events", .format = "csv" }, groups, filters);
	return csv_columns(columns);
}

START_TEST(a_sample_has_the_speed_of_its_cpu_at_that_moment)
{
	start(plain_run());
	run_on(0, 0, "a", 800);
	run_on(1, 0, "b", 200);
	run_on(0, 1000, "c", 400);
	charge(RESULT_ACCOUNT_CPU, 0, 0, 1000, 200, 800, 0);
	charge(RESULT_ACCOUNT_CPU, 1, 0, 1000, 500, 200, 0);
	charge(RESULT_ACCOUNT_CPU, 0, 1000, 2000, 300, 400, 0);
	recording_finish(&recording);
	ck_assert_str_eq(rows("function", NULL, "Function,CPU Time,Percent,cycles"),
			 "b|0.500000|50.0000|200000000\n"
			 "c|0.300000|30.0000|400000000\n"
			 "a|0.200000|20.0000|800000000\n");
	ck_assert_str_eq(json_query("summary", "j['frequency'], j['events'][0]['total']"),
			 "(1400000000, 1400000000)");
}

START_TEST(each_process_adds_up_to_its_own_account)
{
	start(plain_run());
	run_on(0, 0, "a", 900);
	recording_thread(&recording, 200, 200, "slow", "slow");
	run_on(0, 0, "b", 100);
	charge(RESULT_ACCOUNT_CPU, 0, 0, 1000, 1000, 1000, 0);
	charge(RESULT_ACCOUNT_PROCESS, 100, 0, 1000, 600, 0, 0);
	charge(RESULT_ACCOUNT_PROCESS, 200, 0, 1000, 400, 0, 0);
	charge(RESULT_ACCOUNT_TARGETS, 0, 0, 1000, 1000, 0, 0);
	recording_finish(&recording);
	ck_assert_str_eq(rows("process", NULL, "Process,CPU Time"),
			 "app|0.600000\nslow|0.400000\n");
}

/* Scaling those that chance gave a sample would lose the time of those that it gave none. */
START_TEST(a_process_with_few_samples_keeps_the_speed_of_its_cpu)
{
	start(plain_run());
	run_on(0, 0, "a", 2);
	charge(RESULT_ACCOUNT_CPU, 0, 0, 1000, 1000, 1000, 0);
	charge(RESULT_ACCOUNT_PROCESS, 100, 0, 1000, 1, 0, 0);
	recording_finish(&recording);
	ck_assert_str_eq(rows("function", NULL, "CPU Time"), "0.002000\n");
}

/* Two busy seconds, of which the first has all its 1,000 samples. */
static void record_gap(uint32_t flags, size_t later_samples, uint64_t lost)
{
	start(plain_run());
	run_on(0, 0, "a", 1000);
	run_on(0, 1000, "a", later_samples);
	charge(RESULT_ACCOUNT_CPU, 0, 0, 2000, 2000, 2000, 0);
	for (uint64_t begin = 0; begin < 2000; begin += 1000) {
		charge(RESULT_ACCOUNT_PROCESS, 100, begin, begin + 1000, 1000, 0, flags);
		charge(RESULT_ACCOUNT_TARGETS, 0, begin, begin + 1000, 1000, 0, flags);
	}
	result_add_counts(&recording.writer, &(struct result_counts){ START + SECOND, 1000, 1000 });
	recording.counts.lost = lost;
	recording.next.time = START + 2 * SECOND;
	recording_finish(&recording);
}

START_TEST(a_gap_is_shown_and_not_hidden_by_scaling)
{
	static const char columns[] = "Function,Samples,CPU Time,Percent,cycles";

	record_gap(RESULT_ACCOUNT_PARTIAL, 100, 0);
	ck_assert_str_eq(
		rows("function", NULL, columns),
		"a|1100|1.100000|55.0000|1100000000\n[not sampled]|0|0.900000|45.0000|0\n");
	record_gap(0, 100, 900);
	ck_assert_str_eq(rows("function", "function!=a", "CPU Time"), "0.900000\n");
	record_gap(0, 1, 0);
	ck_assert_str_eq(rows("function", "function!=a", "CPU Time"), "0.999000\n");
}

/* The ring was still full after the counts that tell of the loss. */
START_TEST(a_stretch_beside_a_loss_is_not_scaled_either)
{
	start(plain_run());
	run_on(0, 0, "a", 500);
	run_on(0, 1000, "a", 100);
	charge(RESULT_ACCOUNT_CPU, 0, 0, 2000, 2000, 2000, 0);
	charge(RESULT_ACCOUNT_PROCESS, 100, 0, 1000, 1000, 0, 0);
	charge(RESULT_ACCOUNT_PROCESS, 100, 1000, 2000, 1000, 0, 0);
	result_add_counts(&recording.writer, &(struct result_counts){ START });
	result_add_counts(&recording.writer,
			  &(struct result_counts){ START + SECOND, 1900, 500, 1400 });
	recording.counts.lost = 1400;
	recording_finish(&recording);
	ck_assert_str_eq(rows("function", NULL, "CPU Time"), "0.600000\n");
}

START_TEST(time_without_samples_has_a_process_and_a_time_but_no_cpu)
{
	record_gap(RESULT_ACCOUNT_PARTIAL, 100, 0);
	ck_assert_str_eq(rows("process,module", "module!=vmlinux", "Process,Module"),
			 "app|[not sampled]\n");
	ck_assert_str_eq(rows("source-line", NULL, "Source Line"), "[unknown]\n[not sampled]\n");
	ck_assert_str_eq(rows("cpu", NULL, "CPU,CPU Time"), "0|1.100000\n|0.900000\n");
	shown((struct show_options){ .report = "callstacks", .format = "csv" }, "cpu", NULL);
	ck_assert_str_eq(csv_columns("CPU,Function"), "0|a\n|[not sampled]\n");
	shown((struct show_options){ .report = "timeline", .format = "csv", .interval = "10" },
	      "cpu", NULL);
	ck_assert_str_eq(csv_columns("CPU,CPU Time"), "0|1.100000\n|0.900000\n");
	shown((struct show_options){ .report = "hotspots", .format = "csv", .time_filter = ":1" },
	      NULL, NULL);
	ck_assert_str_eq(csv_columns("Function"), "a\n");
	ck_assert_str_eq(json_query("summary",
				    "j['not_sampled_time'], j['named_percent'], "
				    "j['stacks']['whole_percent'], j['warnings'][0][:3]"),
			 "(0.9, 100.0, 100.0, '45%')");
}

START_TEST(exports_of_time_have_it_and_a_list_of_samples_has_not)
{
	record_gap(RESULT_ACCOUNT_PARTIAL, 100, 0);
	assert_contains(shown((struct show_options){ .export_format = "folded" }, NULL, NULL),
			"app;[not sampled] 900000000\n");
	assert_contains(shown((struct show_options){ .export_format = "flamegraph" }, NULL, NULL),
			">[not sampled]");
	shown((struct show_options){ .export_format = "perf-script" }, NULL, NULL);
	ck_assert_str_eq(shell_output("grep -c ' cycles:$' out"), "1100\n");
}

START_TEST(what_chance_explains_is_not_shown)
{
	record_gap(RESULT_ACCOUNT_PARTIAL, 940, 0);
	ck_assert_str_eq(rows("function", NULL, "Function"), "a\n");
	record_gap(RESULT_ACCOUNT_PARTIAL, 910, 0);
	ck_assert_str_eq(rows("function", NULL, "Function"), "a\n[not sampled]\n");
}

START_TEST(a_window_ignores_an_account_that_began_before_it)
{
	start(plain_run());
	result_add_window(&recording.writer,
			  &(struct result_window){ SECOND, 0, { START + 9 * SECOND } });
	run_on(0, 9000, "a", 1000);
	charge(RESULT_ACCOUNT_CPU, 0, 8000, 10000, 2000, 2000, 0);
	charge(RESULT_ACCOUNT_PROCESS, 100, 8000, 10000, 2000, 0, 0);
	charge(RESULT_ACCOUNT_TARGETS, 0, 8000, 10000, 2000, 0, 0);
	recording_finish(&recording);
	ck_assert_str_eq(rows("function", NULL, "Function,CPU Time"), "a|1.000000\n");
}

START_TEST(scaling_samples_that_no_account_covers_makes_no_time_missing)
{
	start(plain_run());
	run_on(0, 0, "a", 2000);
	charge(RESULT_ACCOUNT_CPU, 0, 0, 2000, 2000, 2000, 0);
	charge(RESULT_ACCOUNT_PROCESS, 100, 1000, 2000, 500, 0, 0);
	charge(RESULT_ACCOUNT_TARGETS, 0, 1000, 2000, 500, 0, 0);
	recording_finish(&recording);
	ck_assert_str_eq(rows("function", NULL, "Function,CPU Time"), "a|1.000000\n");
}

START_TEST(a_member_that_has_gone_leaves_the_family_after_its_last_records)
{
	CLEANUP(family_deinit) struct family family;
	pid_t pids[] = { getpid(), fork() };

	if (!pids[1])
		_exit(0);
	family_init(&family, pids, ARRAY_SIZE(pids), true);
	family_sweep(&family);
	ck_assert_int_eq(waitpid(pids[1], NULL, 0), pids[1]);
	family_sweep(&family);
	ck_assert(family_has(&family, pids[1]));
	family_sweep(&family);
	ck_assert(family_has(&family, pids[0]) && !family_has(&family, pids[1]));
}

START_TEST(a_ratio_needs_enough_samples_of_both_its_events)
{
	static const struct {
		const char *function;
		size_t cycles, instructions;
	} parts[] = { { "a", 1000, 40 }, { "b", 200, 100 }, { "c", 3, 3 } };
	struct result_run run = plain_run();

	run.events[run.event_count++] = (struct result_event){ "instructions", "instructions",
							       PERIOD, ALL_MODES };
	start(run);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		recording.next.event = 0;
		run_on(0, 0, parts[i].function, parts[i].cycles);
		recording.next.event = 1;
		run_on(0, 0, parts[i].function, parts[i].instructions);
	}
	recording_finish(&recording);
	ck_assert_str_eq(rows("function", NULL, "Function,CPI"), "a|\nb|2.0000\nc|\n");
	ck_assert_str_eq(json_query("hotspots", "[row['cpi'] for row in j['rows']]"),
			 "[None, 2.0, None]");
}

UNIT_MAIN("account", a_sample_has_the_speed_of_its_cpu_at_that_moment,
	  each_process_adds_up_to_its_own_account,
	  a_process_with_few_samples_keeps_the_speed_of_its_cpu,
	  a_gap_is_shown_and_not_hidden_by_scaling, a_stretch_beside_a_loss_is_not_scaled_either,
	  time_without_samples_has_a_process_and_a_time_but_no_cpu,
	  exports_of_time_have_it_and_a_list_of_samples_has_not, what_chance_explains_is_not_shown,
	  a_window_ignores_an_account_that_began_before_it,
	  scaling_samples_that_no_account_covers_makes_no_time_missing,
	  a_member_that_has_gone_leaves_the_family_after_its_last_records,
	  a_ratio_needs_enough_samples_of_both_its_events)
