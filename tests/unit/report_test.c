// SPDX-License-Identifier: GPL-2.0-only
/* The figures in reports and exports, and the warnings that go with them. */
#include "tests/unit/recording.h"

#define SYMBOLS "1000 T hot_a\n2000 T hot_b\n3000 t read\t[ext4]\n"
#define HOT_A 0x1000
#define HOT_B 0x2000
#define READ 0x3000

#define SHOWN(...) shown((struct show_options){ __VA_ARGS__ }, NULL, NULL)

static const struct result_event cycles = { "cycles", "cycles", 1000000, ALL_MODES };
static const struct result_event instructions = { "inst", "instructions", 1000000, ALL_MODES };
static struct recording recording;

static void start_run(const struct result_run *run)
{
	enter_scratch();
	recording_start(&recording, run);
	recording_module(&recording, 1, RESULT_MODULE_KERNEL, "");
	recording_kallsyms(&recording, 1, SYMBOLS);
}

static void start_events(const struct result_event *events, size_t count)
{
	struct result_run run = plain_run();

	memcpy(run.events, events, count * sizeof(*events));
	run.event_count = count;
	start_run(&run);
}

#define START(...)                                                 \
	start_events((const struct result_event[]){ __VA_ARGS__ }, \
		     ARRAY_SIZE(((const struct result_event[]){ __VA_ARGS__ })))

static void add(uint32_t event, uint64_t address, size_t count)
{
	recording.next.event = event;
	recording_samples(&recording, 1, address, count);
}

static void add_share(uint32_t cpu, uint32_t event, uint64_t enabled, uint64_t counting)
{
	result_add_share(&recording.writer,
			 &(struct result_share){ cpu, event, enabled, counting });
}

static void record_two_processes(void)
{
	START(cycles, instructions);
	add(0, HOT_A, 1500);
	add(1, HOT_A, 3000);
	recording_thread(&recording, 200, 201, "db", "worker");
	recording.next.cpu = 1;
	add(0, HOT_B, 400);
	add(1, HOT_B, 100);
	add(0, READ, 100);
	recording_finish(&recording);
}

START_TEST(hotspots_in_each_format)
{
	record_two_processes();
	ck_assert_str_eq(SHOWN(.report = "hotspots", .format = "csv"),
			 "Function,Module,Samples,CPU Time,Percent,cycles,inst,CPI\n"
			 "hot_a,vmlinux,1500,1.500000,75.0000,1500000000,3000000000,0.5000\n"
			 "hot_b,vmlinux,400,0.400000,20.0000,400000000,100000000,4.0000\n"
			 "read,ext4.ko,100,0.100000,5.0000,100000000,0,\n");
	ck_assert_str_eq(shell_output("cat err"), "");
	assert_contains(SHOWN(.report = "hotspots", .limit = 2),
			"Samples  CPU Time  Percent   CPI  Module   Function\n"
			"-------  --------  -------  ----  -------  --------\n"
			"  1,500    1.500s   75.00%  0.50  vmlinux  hot_a\n"
			"    400    0.400s   20.00%  4.00  vmlinux  hot_b\n"
			"(and 1 more)\n");
	ck_assert_str_eq(
		json_query("hotspots", "j['rows'][2]"),
		"{'function': 'read', 'module': 'ext4.ko', 'samples': 100, 'cpu_time': 0.1, "
		"'percent': 5.0, 'cpi': None, 'events': {'cycles': 100000000, 'inst': 0}}");
	ck_assert_str_eq(SHOWN(.export_format = "folded"),
			 "app;hot_a 1500000000\ndb;hot_b 400000000\ndb;read 100000000\n");
}

START_TEST(the_summary_in_each_format)
{
	record_two_processes();
	ck_assert_str_eq(
		json_query("summary", "j['sampler'], j['complete'], j['samples']"),
		"('pmu', True, {'taken': 5100, 'stored': 5100, 'lost': 0, 'filtered': 0})");
	ck_assert_str_eq(json_query("summary", "j['cpu_time'], j['elapsed_time'], j['warnings']"),
			 "(2.0, 5.1, [])");
	assert_contains(SHOWN(.report = "summary", .format = "csv"), "\nsamples.stored,5100\n");
	assert_contains(SHOWN(.report = "summary"), "5,100 taken = 5,100 stored + 0 lost + 0 filt");
	assert_contains(SHOWN(.report = "summary"), "CPI        0.645\n");
	assert_contains(SHOWN(.report = "summary"), "the time was up");
	assert_contains(SHOWN(.report = "summary"), "200  db\n");
}

START_TEST(groups_and_filters)
{
	record_two_processes();
	ck_assert_str_eq(samples_by("Process,PID", NULL), "app|100|100|1500\ndb|200|200|500\n");
	ck_assert_str_eq(samples_by("thread,cpu,cpu", NULL), "app|100|0|1500\nworker|201|1|500\n");
	ck_assert_str_eq(samples_by("module", "PROCESS=db"), "vmlinux|400\next4.ko|100\n");
	ck_assert_str_eq(samples_by("function", "thread=201 module!=vmlinux"), "read|100\n");
	assert_contains(shell_output("cat out"), ",100.0000,");
	ck_assert_str_eq(samples_by("pid", "function=read function=hot_a"),
			 "100|100|1500\n200|200|100\n");
	ck_assert_str_eq(samples_by("pid", "cpu=0 pid=200"), "");
	assert_contains(shell_output("cat err"), "no sample passes the filter");
	ck_assert_str_eq(shown((struct show_options){ .export_format = "folded" }, NULL, "pid=100"),
			 "app;hot_a 1500000000\n");
}

START_TEST(rows_rank_by_weight_and_not_by_samples)
{
	START(cycles);
	add(0, HOT_A, 3);
	recording.next.weight = 9000000;
	add(0, HOT_B, 1);
	recording_finish(&recording);
	ck_assert_str_eq(json_query("hotspots",
				    "[(r['function'], r['percent']) for r in j['rows']]"),
			 "[('hot_b', 75.0), ('hot_a', 25.0)]");
}

START_TEST(the_idle_tasks_are_one_process)
{
	START(cycles);
	recording_thread(&recording, 0, 0, "swapper/0", "swapper/0");
	add(0, HOT_A, 1);
	recording_thread(&recording, 0, 0, "swapper/1", "swapper/1");
	add(0, HOT_A, 1);
	recording_finish(&recording);
	ck_assert_str_eq(samples_by("process,pid", NULL), "swapper|0|0|2\n");
	ck_assert_str_eq(json_query("summary", "j['idle_samples']"), "2");
}

START_TEST(cpu_time_names_its_source_or_is_empty)
{
	START(cycles);
	add(0, HOT_A, 1000);
	recording.counts.frequency = 0;
	recording_finish(&recording);
	ck_assert_str_eq(json_query("summary", "j['cpu_time'], j['cpu_time_source']"),
			 "(0.5, 'nominal-frequency')");
	assert_contains(SHOWN(.report = "hotspots"), "nominal 2.00 GHz");
	START(instructions);
	add(0, HOT_A, 1);
	recording_finish(&recording);
	assert_contains(SHOWN(.report = "hotspots", .format = "csv"), "hot_a,vmlinux,1,,100.0000,");
	ck_assert_str_eq(json_query("summary", "j['cpu_time']"), "None");
}

START_TEST(ratios_pair_only_events_of_the_same_modes)
{
	static const size_t counts[] = { 10, 10, 5000, 100, 800, 200 };

	START(cycles, { "inst:u", "instructions", 1, RESULT_EVENT_USER },
	      { "br", "branches", 1, ALL_MODES }, { "miss", "branch-misses", 1, ALL_MODES },
	      { "ref:u", "cache-references", 1, RESULT_EVENT_USER },
	      { "llc:u", "cache-misses", 1, RESULT_EVENT_USER | RESULT_EVENT_PRECISE });
	for (uint32_t event = 0; event < 6; event++)
		add(event, HOT_A, counts[event]);
	recording_finish(&recording);
	ck_assert_str_eq(json_query("hw-events", "'cpi' in j, j['branch_miss_rate'], "
						 "j['rows'][0]['cache_miss_rate']"),
			 "(False, 2.0, 25.0)");
	assert_contains(SHOWN(.report = "hw-events", .format = "csv"),
			",llc:u,Branch Miss Rate,Cache Miss Rate\n");
	assert_contains(SHOWN(.report = "hw-events"), "Cache Miss Rate  25.000%");
}

START_TEST(shares_scale_their_own_cpu_and_mark_estimates)
{
	START(cycles, instructions);
	recording.next.weight = 1;
	add(0, HOT_A, 100);
	add(1, HOT_A, 100);
	recording.next.cpu = 1;
	add(0, HOT_B, 100);
	add_share(0, 0, 9, 1);
	add_share(0, 0, 5, 2);
	recording_finish(&recording);
	ck_assert_str_eq(json_query("summary",
				    "[(e['total'], e['estimated']) for e in j['events']]"),
			 "[(350, True), (100, False)]");
	assert_contains(SHOWN(.report = "hw-events"), "~250   100  ~2.50");
	ck_assert_str_eq(SHOWN(.export_format = "folded"), "app;hot_a 250\napp;hot_b 100\n");
	assert_contains(shell_output("cat err"), "cycles are estimates");
}

START_TEST(an_event_that_never_got_a_counter_is_not_zero)
{
	START(cycles, instructions);
	add(1, HOT_A, 2);
	add_share(0, 0, 1000, 0);
	recording_finish(&recording);
	ck_assert_str_eq(SHOWN(.report = "hw-events", .format = "csv"),
			 "Function,Module,Samples,CPU Time,Percent,cycles,inst\n"
			 "hot_a,vmlinux,2,,100.0000,,2000000\n");
	assert_contains(shell_output("cat err"), "cycles never got a counter");
	assert_contains(SHOWN(.report = "summary"), "cycles  not counted");
	ck_assert_str_eq(json_query("summary", "j['events'][0]['total']"), "None");
}

static void assert_every_view_says(const char *const *phrases)
{
	static const char *const reports[] = { "summary", "hotspots", "hw-events" };
	static const char *const formats[] = { "text", "json", "csv" };

	for (size_t i = 0; i <= 9; i++) {
		const char *text = i < 9 ? SHOWN(.report = reports[i / 3],
						 .format = formats[i % 3]) :
					   SHOWN(.export_format = "folded");

		if (i % 3 == 2 || i == 9)
			text = shell_output("cat err");
		for (size_t n = 0; phrases[n]; n++)
			assert_contains(text, phrases[n]);
	}
}

START_TEST(every_view_repeats_every_warning)
{
	struct result_run run = plain_run();

	run.sampler = "timer";
	run.sampler_reason = "there is no PMU";
	run.events[0] = (struct result_event){ "cpu-clock", "cpu-clock", 1000000, ALL_MODES };
	start_run(&run);
	add(0, HOT_A, 250);
	result_add_note(&recording.writer, "mind the gap");
	result_add_counts(&recording.writer, &(struct result_counts){ .taken = 260,
								      .stored = 250,
								      .lost = 10,
								      .throttled = 2,
								      .sideband_lost = 1 });
	recording_abandon(&recording);
	assert_every_view_says((const char *[]){ "timer", "there is no PMU", "mind the gap",
						 "10 of 260 samples were lost", "throttled 2 times",
						 "mappings were lost", "partial", NULL });
	ck_assert_str_eq(json_query("summary", "j['cpu_time'], j['complete']"), "(0.25, False)");
}

START_TEST(an_emulated_pmu_is_named)
{
	struct result_run run = plain_run();

	run.emulated = true;
	start_run(&run);
	recording_finish(&recording);
	assert_contains(SHOWN(.report = "summary"), "pmu, on an emulated PMU");
}

static void assert_refused(struct show_options options, const char *cause, const char *remedy)
{
	struct error *error = options.export_format ? show_export(&options) : show_report(&options);

	ck_assert(error && error->usage);
	assert_contains(error->remedy, remedy);
	assert_error(error, cause);
}

#define REFUSED(cause, remedy, ...) \
	assert_refused((struct show_options){ __VA_ARGS__ }, cause, remedy)
#define ONE(text)                        \
	{                                \
		(char *[]){ text }, 1, 1 \
	}

START_TEST(bad_values_are_usage_errors_that_list_the_choices)
{
	enter_scratch();
	REFUSED("no report 'x'", "summary, hotspots, hw-events", .report = "x");
	REFUSED("cannot compare", "hotspots", .report = "summary", .baseline = "a");
	REFUSED("does not apply", "annotate", .report = "summary", .source_folders = ONE("."));
	REFUSED("no format 'xml'", "text, csv or json", .report = "summary", .format = "xml");
	REFUSED("no export format", "folded", .export_format = "x");
	REFUSED("delimiter", "tab", .report = "summary", .csv_delimiter = ".");
	REFUSED("no column 'x'", "module", .report = "summary", .groups = ONE("pid,x"));
	REFUSED("no column ''", "module", .report = "summary", .groups = ONE(""));
	REFUSED("'task' does not apply", "hotspots", .report = "waits", .groups = ONE("Task"));
	REFUSED("'cpu' does not apply", "hotspots", .report = "tasks", .filters = ONE("cpu=0"));
	REFUSED("has no value", "COLUMN=VALUE", .report = "summary", .filters = ONE("pid"));
	REFUSED("needs a number", "COLUMN=VALUE", .report = "summary", .filters = ONE("pid!=x"));
}

UNIT_MAIN("report", hotspots_in_each_format, the_summary_in_each_format, groups_and_filters,
	  rows_rank_by_weight_and_not_by_samples, the_idle_tasks_are_one_process,
	  cpu_time_names_its_source_or_is_empty, ratios_pair_only_events_of_the_same_modes,
	  shares_scale_their_own_cpu_and_mark_estimates,
	  an_event_that_never_got_a_counter_is_not_zero, every_view_repeats_every_warning,
	  an_emulated_pmu_is_named, bad_values_are_usage_errors_that_list_the_choices)
