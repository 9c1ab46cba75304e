// SPDX-License-Identifier: GPL-2.0-only
/* What users type for a collection: its limits, and its ordinary variations. */
#include "cli/options/plan.h"

#include <ctype.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/options/table.h"
#include "tests/unit/recording.h"

static struct collection_plan plan;
static struct options options;

/* The words of @line are separated by |, and kept as they are. */
static struct error *parse(const char *line)
{
	static struct strings words;
	AUTO_FREE char *copy = xstrdup(line);

	plan_deinit(&plan);
	options_deinit(&options);
	strings_deinit(&words);
	plan = (struct collection_plan){};
	for (char *rest = copy; rest;)
		vector_push(&words, xstrdup(strsep(&rest, "|")));
	vector_push(&words, NULL);
	return options_init(&options, words.items) ?: plan_init(&plan, &options);
}

static void assert_refused(const char *line, const char *words)
{
	struct error *error = parse(line);
	AUTO_FREE char *said = NULL;

	ck_assert_msg(error && error->usage && error->remedy, "%s is not refused properly", line);
	said = xasprintf("%s; %s", error->cause, error->remedy);
	assert_contains(said, words);
	error_destroy(error);
}

START_TEST(each_limit_is_taken_and_what_lies_beyond_is_refused_with_the_limit)
{
	static const char *const limits[][4] = {
		{ "-F|", "100000", "100001", "from 1 to 100000" },
		{ "-F|", "1", "0", "from 1 to 100000" },
		{ "-k|sampling-interval=", "0.01", "0.0099", "from 0.01 to 1000 ms" },
		{ "-k|sampling-interval=", "1000", "1000.1", "from 0.01 to 1000 ms" },
		{ "-k|unwind-memory=", "1024M", "1025M", "from 1K to 1024M" },
		{ "-e|cpu-clock:sa=", "274877906944", "274877906945", "to 274877906944" },
		{ "-buffer-size|", "16", "15", "from 16 to 262144 KB" },
		{ "-buffer-size|", "262144", "262145", "from 16 to 262144 KB" },
		{ "-pid|", "4194304", "4194305", "process id" },
		{ "-duration|", "106751d", "106752d", "under 292 years" },
		{ "-data-limit|", "8000000000G", "9000000000G", "under 8 EiB" },
		{ "-ring-buffer|", "0.2", "0.199", "from 0.2 seconds to 24h" },
		{ "-ring-buffer|", "24h", "86401", "from 0.2 seconds to 24h" },
		{ "-ring-buffer|9|-trigger|cpu>1%:", "0.5", "0.499", "at least 0.5 seconds" },
		{ "-ring-buffer|9|-trigger|cpu>1%:1|-max-saved|", "10000", "10001", "1 to 10000" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
		AUTO_FREE char *within = xasprintf("%s%s", limits[i][0], limits[i][1]);
		AUTO_FREE char *beyond = xasprintf("%s%s", limits[i][0], limits[i][2]);

		assert_ok(parse(within));
		assert_refused(beyond, limits[i][3]);
	}
}

START_TEST(a_decimal_comma_is_named_and_never_guessed_at)
{
	static const char *const lines[] = {
		"-duration|1,5",
		"-resume-after|0,5 s",
		"-ring-buffer|0,5",
		"-k|sampling-interval=0,5",
		"-F|10,000",
		"-data-limit|0,5",
		"-buffer-size|1,024",
		"-k|unwind-memory=1,5M",
		"-ring-buffer|9|-trigger|cpu>90,5%:1",
		"-ring-buffer|9|-trigger|cpu>90%:1,5",
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		assert_refused(lines[i], "a number has no comma");
}

START_TEST(spaces_letter_case_and_line_ends_make_no_difference)
{
	assert_ok(parse("-Knob|Sampling-Interval = 2 MS|-KNOB| sampling-mode = SW |"
			"-PID|1, 2\r\n3\r|4\r|-Duration| 1.5 Min\r|-CPU-Mask|0, 0 - 0|"
			"-Ring-Buffer|20S|-Trigger|CPU >= 90 %: 5 s|-Data-Limit|2 gb"));
	ck_assert_uint_eq(plan.preference.clock.items[0].config.period, 2 * MILLISECOND);
	ck_assert_uint_eq(plan.preference.hardware.count, 0);
	ck_assert_uint_eq(plan.pids.count, 4);
	ck_assert_uint_eq(plan.duration, 90 * SECOND);
	ck_assert(plan.cpus.limited && plan.cpus.bits[0] == 1);
	ck_assert_uint_eq(plan.window, 20 * SECOND);
	ck_assert_uint_eq(plan.trigger.duration, 5 * SECOND);
	ck_assert_double_eq(plan.trigger.share, 0.9);
	ck_assert_uint_eq(plan.data_limit, UINT64_C(2) << 30);
	assert_refused("-Call-Graph|dwarf", "has no option");
}

START_TEST(every_option_can_be_in_capitals)
{
	for (size_t option = 0; option < OPTION_COUNT; option++) {
		const struct option_entry *entry = &option_table[option];

		for (size_t i = 0; i < OPTION_MAX_NAMES && entry->names[i]; i++) {
			AUTO_FREE char *line = xasprintf("-%s%s|-help", entry->names[i],
							 entry->value ? "=1" : "");

			for (char *letter = line; entry->names[i][1] && *letter; letter++)
				*letter = (char)toupper(*letter);
			error_destroy(parse(line));
			ck_assert_msg(options.values[option].count, "%s is another option", line);
		}
	}
}

START_TEST(only_a_zero_lifts_a_limit)
{
	assert_ok(parse("-data-limit|0.0 GB|-resume-after|0 seconds"));
	ck_assert_uint_eq(plan.data_limit, 0);
	assert_refused("-data-limit|0xff", "number of megabytes");
	assert_refused("-data-limit|0foo", "number of megabytes");
}

UNIT_MAIN("plan", only_a_zero_lifts_a_limit,
	  each_limit_is_taken_and_what_lies_beyond_is_refused_with_the_limit,
	  a_decimal_comma_is_named_and_never_guessed_at,
	  spaces_letter_case_and_line_ends_make_no_difference, every_option_can_be_in_capitals)
