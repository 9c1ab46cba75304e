// SPDX-License-Identifier: GPL-2.0-only
/* Comparing two results. */
#include <math.h>

#include "profile/change.h"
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

START_TEST(shares_are_compared_and_noise_is_marked)
{
	enter_scratch();
	start(plain_run());
	add('a', 500);
	add('b', 300);
	add('c', 200);
	recording.books.lost = 1;
	recording_finish(&recording);
	start(plain_run());
	recording_thread(&recording, 7, 7, "app", "app");
	add('a', 1020);
	add('b', 580);
	add('d', 400);
	recording_finish(&recording);
	COMPARE(NULL, .format = "csv");
	ck_assert_str_eq(
		csv_columns("Function,Before Samples,After Samples,After Time,Change,Noise"),
		"c|200|0|0.000000|-20.0000|false\nd|0|400|0.400000|20.0000|false\n"
		"a|500|1020|1.020000|1.0000|true\nb|300|580|0.580000|-1.0000|true\n");
	assert_contains(shell_output("cat err"), "warning: r000: 1 of 1001 samples were lost");
	assert_contains(
		COMPARE(NULL),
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

static struct profile_share draw(unsigned short *seed, double chance, uint64_t samples)
{
	uint64_t hits = 0;

	for (uint64_t i = 0; i < samples; i++)
		hits += erand48(seed) < chance;
	return (struct profile_share){ { hits, hits }, { samples, samples } };
}

START_TEST(chance_is_seldom_taken_for_a_change_and_a_change_is_found)
{
	static const double shares[] = { 0.0005, 0.01, 0.3, 0.99 };
	unsigned short seed[3] = { 1, 2, 3 };

	for (size_t i = 0; i < ARRAY_SIZE(shares); i++) {
		size_t false_alarms = 0, found = 0;

		for (size_t round = 0; round < 500; round++) {
			struct profile_share before = draw(seed, shares[i], 2000);

			false_alarms += !profile_change_between(before, draw(seed, shares[i], 1000))
						 .is_noise;
			found += !profile_change_between(before,
							 draw(seed, fabs(shares[i] - 0.1), 1000))
					  .is_noise;
		}
		ck_assert_uint_le(false_alarms, 5);
		ck_assert_uint_ge(found, 490);
	}
}

UNIT_MAIN("compare", shares_are_compared_and_noise_is_marked,
	  builds_are_matched_by_name_and_never_by_address, only_like_events_are_compared,
	  chance_is_seldom_taken_for_a_change_and_a_change_is_found)
