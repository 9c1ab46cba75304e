// SPDX-License-Identifier: GPL-2.0-only
/* Comparing two results. */
#include <math.h>

#include "base/clock.h"
#include "query/change.h"
#include "tests/unit/recording.h"

#define COMPARE(groups, ...)                                                                  \
	shown((struct show_options){ .report = "hotspots", .baseline = "r000", __VA_ARGS__ }, \
	      groups, NULL)

static struct recording recording;

static void start(struct result_run run)
{
	recording_start(&recording, &run);
	recording_alphabet(&recording);
}

static void add(char letter, size_t count)
{
	recording_letters(&recording, RESULT_NO_CALLERS, RESULT_STACK_WHOLE, (char[]){ letter, 0 });
	recording_repeat(&recording, count);
}

#define ENDED "the command ended"

static void finish(const char *reason)
{
	recording.counts.time = recording.next.time;
	recording.counts.taken = recording.counts.stored;
	result_add_counts(&recording.writer, &recording.counts);
	result_add_end(&recording.writer, reason);
	recording_abandon(&recording);
}

/* The milliseconds of a, b and c, one after the other. */
static void record(size_t a, size_t b, size_t c, const char *reason)
{
	start(plain_run());
	add('a', a);
	add('b', b);
	add('c', c);
	finish(reason);
}

static const char *compared(const char *columns, const char *time_filter)
{
	COMPARE(NULL, .format = "csv", .time_filter = time_filter);
	return csv_columns(columns);
}

START_TEST(a_function_with_nearly_all_the_time_that_doubles_comes_first)
{
	enter_scratch();
	record(950, 50, 0, ENDED);
	record(1900, 50, 0, ENDED);
	ck_assert_str_eq(compared("Function,Noise,Basis,Unit,Before Value,After Value,Difference",
				  NULL),
			 "a|false|total|s|0.95|1.9|0.95\nb|true|total|s|0.05|0.05|0\n");
	ck_assert_str_eq(csv_columns("Change,Margin,Share Noise,Difference Percent"),
			 "2.4359|2.3478|false|100.0000\n-2.4359|2.3478|false|0.0000\n");
	assert_contains(COMPARE(NULL),
			"Compared   total CPU time, as both commands ran to their end\n"
			"In all     1.000s before, 1.950s after: +0.950s (+95.0%)\n");
	assert_contains(
		shell_output("cat out"),
		"\n+0.950s  +100%  0.950s  95.00%      950  1.900s  97.44%    1,900  vmlinux  a\n");
	COMPARE(NULL, .format = "json");
	ck_assert_str_eq(json_in_output("[j['comparison'][key] for key in ('basis', 'difference', "
					"'noise')], j['rows'][0]['difference']"),
			 "(['total', 0.95, False], 0.95)");
}

START_TEST(a_faster_function_makes_no_other_slower)
{
	const char *graph;

	enter_scratch();
	record(50000, 30000, 20000, ENDED);
	record(10000, 31500, 19200, ENDED);
	ck_assert_str_eq(compared("Function,Noise,Difference", NULL),
			 "a|false|-40\nb|true|1.5\nc|true|-0.8\n");
	graph = shown((struct show_options){ .export_format = "flamegraph", .baseline = "r000" },
		      NULL, NULL);
	assert_contains(graph, "compared: total CPU time");
	assert_contains(graph, "30.000s before, 31.500s after: +1.500s (+5.0%), within noise)");
	assert_contains(graph, "hsl(215,90%");
	ck_assert(!strstr(graph, "hsl(5,90%"));
	assert_contains(shown((struct show_options){ .export_format = "flamegraph",
						     .baseline = "r000",
						     .compare_by = "share" },
			      NULL, NULL),
			"hsl(5,90%");
}

START_TEST(only_commands_that_ran_to_their_end_are_compared_in_total)
{
	static const char *const reasons[] = {
		"the duration passed",
		"Ctrl-C",
		"the target ended",
		"the command was killed by signal 9",
		"the data limit of 1 MB was reached",
	};

	enter_scratch();
	record(1000, 0, 0, ENDED);
	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++) {
		record(4000, 0, 0, reasons[i]);
		ck_assert_str_eq(compared("Basis,Unit,Before Value,After Value,Noise", NULL),
				 "per-second|s/s|1|1|true\n");
	}
	record(4000, 0, 0, "the command failed with status 1");
	ck_assert_str_eq(compared("Basis,Difference", NULL), "total|3\n");
	assert_contains(COMPARE(NULL), "though in 'r006' the command failed");
	ck_assert_str_eq(compared("Basis,Difference", "0:100"), "total|3\n");
	ck_assert_str_eq(compared("Basis,Before Value,After Value", "0.5005:2.5005"),
			 "per-second|1.001001|1\n");
}

START_TEST(a_rate_is_of_the_seconds_that_were_sampled)
{
	enter_scratch();
	record(500, 500, 0, ENDED);
	start(plain_run());
	add('a', 1500);
	result_add_pause(&recording.writer, recording.next.time, recording.next.time + 9 * SECOND);
	recording.next.time += 9 * SECOND;
	add('b', 500);
	finish(ENDED);
	ck_assert_str_eq(compared("Function,Basis,Before Value,After Value", NULL),
			 "a|per-second|0.5|0.75\nb|per-second|0.5|0.25\n");
	assert_contains(COMPARE(NULL), "CPU time for each second, as 'r001' was paused");

	start(plain_run());
	recording.next.time += 60 * SECOND;
	result_add_window(
		&recording.writer,
		&(struct result_window){ 2 * SECOND, 1, { .time = recording.next.time } });
	add('a', 1000);
	add('b', 1000);
	finish(ENDED);
	ck_assert_str_eq(compared("Function,Basis,After Value,Noise", NULL),
			 "a|per-second|0.5|true\nb|per-second|0.5|true\n");
}

START_TEST(other_events_are_compared_by_their_counts)
{
	struct result_run run = plain_run();

	enter_scratch();
	run.events[0] = (struct result_event){ "branches", "branches", 1000, ALL_MODES };
	for (size_t i = 1; i <= 2; i++) {
		start(run);
		add('a', i * 1000);
		finish(ENDED);
	}
	ck_assert_str_eq(compared("Unit,Difference,Noise", NULL), "events|1000000|false\n");
	assert_contains(COMPARE(NULL), "1.00M before, 2.00M after: +1.00M (+100.0%)");
	ck_assert_str_eq(compared("Unit,After Value", "0.0005:0.5005"), "events/s|1000000\n");
}

START_TEST(a_function_that_has_gone_is_a_change_under_a_filter_too)
{
	enter_scratch();
	record(500, 500, 0, ENDED);
	record(500, 0, 0, ENDED);
	shown((struct show_options){ .report = "hotspots", .baseline = "r000", .format = "csv" },
	      NULL, "function=b");
	ck_assert_str_eq(csv_columns("Function,Difference,Noise"), "b|-0.5|false\n");
}

START_TEST(shares_are_compared_and_noise_is_marked)
{
	enter_scratch();
	start(plain_run());
	add('a', 500);
	add('b', 300);
	add('c', 200);
	recording.counts.lost = 1;
	recording_finish(&recording);
	start(plain_run());
	recording_thread(&recording, 7, 7, "app", "app");
	add('a', 1020);
	add('b', 580);
	add('d', 400);
	recording_finish(&recording);
	COMPARE(NULL, .format = "csv", .compare_by = "share");
	ck_assert_str_eq(
		csv_columns("Function,Before Samples,After Samples,After Time,Change,Noise"),
		"c|200|0|0.000000|-20.0000|false\nd|0|400|0.400000|20.0000|false\n"
		"a|500|1020|1.020000|1.0000|true\nb|300|580|0.580000|-1.0000|true\n");
	assert_contains(shell_output("cat err"), "warning: r000: 1 of 1001 samples were lost");
	assert_contains(
		COMPARE(NULL, .compare_by = "share"),
		" +1.00  noise  50.00%  0.500s      500  51.00%  1.020s    1,020  vmlinux  a\n");
	COMPARE("thread", .format = "json");
	ck_assert_str_eq(json_in_output(
				 "j['before']['samples']['lost'], j['samples']['lost'], "
				 "[(r['thread'], r['change'], r['noise']) for r in j['rows']]"),
			 "(1, 0, [('app', 0.0, True)])");
}

static void record_build(const char *flags, const char *container_id)
{
	shell_output("gcc -O2 -shared -o full.so %s a.c && strip -o a.so full.so", flags);
	start(plain_run());
	result_add_cgroup(&recording.writer, &(struct result_cgroup){ 1, "/", container_id, "db",
								      .runtime = "docker" });
	recording_module(&recording, 2, RESULT_MODULE_FILE, "/lib/a.so");
	recording_content(&recording, 2, "a.so");
	recording_samples(&recording, 2, offset_of_function("full.so", "shown"), 3);
	recording_samples(&recording, 2, offset_of_function("full.so", "hidden"), 1);
	recording_finish(&recording);
}

START_TEST(builds_are_matched_by_name_and_never_by_address)
{
	static const char *const views[] = { "flamegraph", "html" };

	enter_scratch();
	put_file("a.c", "__attribute__((noipa)) static int hidden(int n) { return n * N; }\n"
			"int shown(int n) { return hidden(n) + 1; }\n");
	record_build("-DN=3", "aaaaaaaaaaaa");
	record_build("-DN=5", "bbbbbbbbbbbb");
	COMPARE("container,module,function", .format = "csv");
	ck_assert_str_eq(csv_columns("Container,Module,Function,Before Samples,After Samples"),
			 "db|a.so|[unnamed]|1|1\ndb|a.so|shown|3|3\n");
	assert_contains(COMPARE(NULL, .result = "r000"), "a.so    func@0x");
	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		struct show_options options = { .export_format = views[i], .baseline = "r000" };

		assert_contains(shown(options, NULL, NULL), "[unnamed]");
		options.result = "r000";
		ck_assert(!strstr(shown(options, NULL, NULL), "[unnamed]"));
	}
}

START_TEST(only_like_events_are_compared)
{
	struct show_options options = { .report = "hotspots", .baseline = "r000", .output = "out" };
	const struct result_event events[] = { { "cycles", "cycles", 1, ALL_MODES },
					       { "cpu-clock", "cpu-clock", 1, ALL_MODES },
					       { "branches", "branches", 1, ALL_MODES },
					       { "cycles:u", "cycles", 1, RESULT_EVENT_USER } };

	enter_scratch();
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		struct result_run run = plain_run();

		run.events[0] = events[i];
		start(run);
		add('a', i);
		recording_finish(&recording);
		if (i < 2)
			assert_ok(show_report(&options));
		else
			assert_error(show_report(&options), "cannot be compared");
	}
}

static uint64_t draw(unsigned short *seed, double chance, uint64_t samples)
{
	uint64_t hits = 0;

	for (uint64_t i = 0; i < samples; i++)
		hits += erand48(seed) < chance;
	return hits;
}

/* Two runs of 2 s. The first has a sample each millisecond, and the second every other. */
static struct profile_basis basis_of(enum profile_basis_kind kind)
{
	static const struct result_run runs[] = { { .events = { { .period = MILLISECOND } } },
						  { .events = { { .period = 2 * MILLISECOND } } } };
	static struct profile profiles[] = { { .run = &runs[0] }, { .run = &runs[1] } };
	static const struct profile_query queries[] = {
		{ &profiles[0], .metrics.lead_event = runs[0].events,
		  .metrics.clock = { CLOCK_SOURCE_TIMER, 0, SECOND } },
		{ &profiles[1], .metrics.lead_event = runs[1].events,
		  .metrics.clock = { CLOCK_SOURCE_TIMER, 0, SECOND } },
	};
	struct profile_basis basis = { kind, true };

	for (size_t side = 0; side < SIDE_COUNT; side++)
		basis.sides[side] = (struct profile_basis_side){
			&queries[side], { 2000 >> side, 2 * SECOND, 2 * SECOND }, 2
		};
	return basis;
}

static bool is_noise(const struct profile_basis *basis, uint64_t before, uint64_t after)
{
	const struct profile_cost costs[] = {
		{ before, before * MILLISECOND, before * MILLISECOND },
		{ after, 2 * after * MILLISECOND, 2 * after * MILLISECOND },
	};

	return profile_change_of(basis, costs).is_noise;
}

START_TEST(chance_is_seldom_taken_for_a_change_and_a_change_is_found)
{
	static const double shares[] = { 0.0005, 0.003, 0.01, 0.3, 0.99 };
	unsigned short seed[3] = { 1, 2, 3 };

	for (size_t i = 0; i < 3 * ARRAY_SIZE(shares); i++) {
		struct profile_basis basis = basis_of(i % 3);
		double share = shares[i / 3];
		size_t false_alarms = 0, found = 0;

		for (size_t round = 0; round < 500; round++) {
			uint64_t before = draw(seed, share, 2000);

			false_alarms += !is_noise(&basis, before, draw(seed, share, 1000));
			found += !is_noise(&basis, before, draw(seed, fabs(share - 0.2), 1000));
		}
		ck_assert_uint_le(false_alarms, 5);
		ck_assert_uint_ge(found, 490);
	}
}

START_TEST(time_without_samples_is_judged_as_if_it_had_them)
{
	struct profile_basis basis = basis_of(BASIS_TOTAL);
	struct profile_cost costs[] = {
		{ 0, SECOND, SECOND }, { 0, SECOND + 20 * MILLISECOND, SECOND + 20 * MILLISECOND }
	};

	ck_assert(profile_change_of(&basis, costs).is_noise);
	costs[SIDE_AFTER] = (struct profile_cost){ 0, 2 * SECOND, 2 * SECOND };
	ck_assert(!profile_change_of(&basis, costs).is_noise);
}

UNIT_MAIN("compare", a_function_with_nearly_all_the_time_that_doubles_comes_first,
	  a_faster_function_makes_no_other_slower,
	  only_commands_that_ran_to_their_end_are_compared_in_total,
	  a_rate_is_of_the_seconds_that_were_sampled, other_events_are_compared_by_their_counts,
	  a_function_that_has_gone_is_a_change_under_a_filter_too,
	  shares_are_compared_and_noise_is_marked, builds_are_matched_by_name_and_never_by_address,
	  only_like_events_are_compared, chance_is_seldom_taken_for_a_change_and_a_change_is_found,
	  time_without_samples_is_judged_as_if_it_had_them)
