// SPDX-License-Identifier: GPL-2.0-only
/* Names stay text in every format, and output that cannot be written is an error. */
#include <fcntl.h>
#include <jansson.h>
#include <locale.h>
#include <math.h>
#include <sys/resource.h>

#include "output/json.h"
#include "tests/unit/recording.h"

#define SHOWN(groups, ...) shown((struct show_options){ __VA_ARGS__ }, groups, NULL)

static void record_processes(const char *const *names, size_t count)
{
	struct result_run run = plain_run();
	struct recording recording;

	enter_scratch();
	recording_start(&recording, &run);
	for (size_t i = 0; i < count; i++) {
		recording_thread(&recording, i + 1, i + 1, names[i], names[i]);
		recording_samples(&recording, 1, 0, count - i);
	}
	recording_finish(&recording);
}

static void record_awkward_names(void)
{
	static const char *const names[] = { "a,\"b\";c", "two\nlines", "\033[2J", "bad\xff",
					     "=1+1",	  "@x",		" -x",	   "日本語" };

	record_processes(names, ARRAY_SIZE(names));
}

START_TEST(csv_cells_stay_whole_and_inert)
{
	record_awkward_names();
	ck_assert_str_eq(samples_by("process", NULL),
			 "a,\"b\";c|8\ntwo\\x0alines|7\n\\x1b[2J|6\nbad\\xff|5\n"
			 "'=1+1|4\n'@x|3\n' -x|2\n日本語|1\n");
	for (const char *delimiter = ";\t |"; *delimiter; delimiter++) {
		SHOWN("process", .report = "hotspots", .csv_delimiter = (char[]){ *delimiter, 0 });
		ck_assert_str_eq(
			shell_output(
				"python3 -Sc \"import csv; print([len(row) for row in csv.reader("
				"open('out', encoding='utf-8'), delimiter=chr(%d))])\"",
				*delimiter),
			"[5, 5, 5, 5, 5, 5, 5, 5, 5]\n");
	}
}

START_TEST(json_keeps_valid_names_exactly)
{
	record_awkward_names();
	SHOWN("process", .report = "hotspots", .format = "json");
	ck_assert_str_eq(
		shell_output("python3 -Sc \"import json; print(ascii([row['process'] for row in "
			     "json.load(open('out', encoding='ascii'))['rows']]))\""),
		"['a,\"b\";c', 'two\\nlines', '\\x1b[2J', 'bad\\\\xff', '=1+1', '@x', ' -x', "
		"'\\u65e5\\u672c\\u8a9e']\n");
}

/* jansson must parse what the writer wrote, and spell it the same way again. */
START_TEST(json_is_spelled_as_jansson_spells_it)
{
	static const double numbers[] = { 0,	   -0.0, 2,	 -2.5, 1e-7,
					  1.0 / 3, 1e15, -1e300, NAN,  INFINITY };
	AUTO_FREE char *written = NULL;
	AUTO_FREE char *again = NULL;
	size_t size;
	struct json json = { open_memstream(&written, &size), JSON_ALL_LEVELS };
	json_t *parsed;

	json_begin_object(&json, NULL);
	json_begin_array(&json, "k\"\xff");
	for (int byte = 1; byte <= UINT8_MAX; byte++)
		json_print(&json, NULL, "%cé\u2028\U0001f600\U0010ffff", byte);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		json_number(&json, NULL, numbers[i]);
	json_count(&json, NULL, UINT64_MAX - 1);
	json_decimal(&json, NULL, 1500, 6);
	json_end(&json);
	json_texts(&json, "empty", &(struct strings){});
	json_end(&json);
	fclose(json.out);
	parsed = json_loads(written, 0, NULL);
	again = json_dumps(parsed, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
	json_decref(parsed);
	written[size - 1] = 0;
	ck_assert_str_eq(written, again);
	assert_contains(written, "\"A\\u00E9\\u2028\\uD83D\\uDE00\\uDBFF\\uDFFF\"");
}

START_TEST(folded_lines_keep_their_number_of_frames)
{
	record_awkward_names();
	assert_contains(SHOWN(NULL, .export_format = "folded"), "a,\"b\":c;[unknown] 8000000\n");
	ck_assert_str_eq(shell_output("awk -F';' '{ printf NF }' out"), "22222222");
}

START_TEST(text_is_aligned_by_display_width_and_has_no_escapes)
{
	const char *text;

	record_awkward_names();
	text = SHOWN("process,pid", .report = "hotspots");
	ck_assert_ptr_null(strpbrk(text, "\033\xff"));
	assert_contains(text, "  two\\x0alines    2  ");
	assert_contains(text, "  日本語          8  ");
}

START_TEST(only_the_summary_cuts_a_long_name)
{
	char name[301] = {};

	memset(name, 'x', sizeof(name) - 1);
	record_processes((const char *[]){ name }, 1);
	assert_contains(SHOWN("process", .report = "hotspots"), name);
	assert_contains(SHOWN("process", .report = "summary"), "xxx...\n");
	ck_assert_str_eq(shell_output("wc -L <out"), "100\n");
}

START_TEST(numbers_are_plain_in_a_decimal_comma_locale)
{
	char directory[PATH_MAX];

	record_awkward_names();
	put_file("comma.def", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\n"
			      "END LC_NUMERIC\n");
	put_file("ascii.map", "<code_set_name> ASCII\nCHARMAP\n<U002C> \\x2c\n<U002E> \\x2e\n"
			      "END CHARMAP\n");
	shell_output("localedef -c -f ./ascii.map -i ./comma.def ./comma 2>&1 || true");
	setenv("LOCPATH", getcwd(directory, sizeof(directory)) ?: "", 1);
	ck_assert_ptr_nonnull(setlocale(LC_NUMERIC, "comma"));
	unsetenv("LOCPATH");
	ck_assert_str_eq(localeconv()->decimal_point, ",");
	assert_contains(SHOWN(NULL, .report = "hotspots", .format = "csv"), ",0.036000,100.0000,");
	assert_contains(SHOWN(NULL, .report = "hotspots"), "0.036s");
	ck_assert_str_eq(json_query("summary", "j['cpu_time']"), "0.036");
}

static struct error *summary_to(const char *path)
{
	return show_report(&(struct show_options){ .report = "summary", .output = path });
}

static struct error *closing_to(int fd)
{
	AUTO_CLOSE int saved = dup(STDOUT_FILENO);
	struct error *error;

	dup2(fd, STDOUT_FILENO);
	close(fd);
	error = show_closing("r000");
	dup2(saved, STDOUT_FILENO);
	return error;
}

START_TEST(the_closing_has_the_summary_and_the_top_functions)
{
	record_awkward_names();
	assert_ok(closing_to(open("closing", O_WRONLY | O_CREAT, 0600)));
	assert_contains(shell_output("cat closing"), "36 taken");
	assert_contains(shell_output("cat closing"), "100.00%  [unknown]  [unknown]\n");
}

START_TEST(a_full_device_or_a_closed_pipe_is_an_error)
{
	int ends[2];

	record_awkward_names();
	assert_error(closing_to(open("/dev/full", O_WRONLY)), "No space left");
	assert_error(summary_to("absent/file"), "No such file");
	assert_error(summary_to("."), "Is a directory");
	ck_assert_int_eq(pipe(ends), 0);
	close(ends[0]);
	assert_error(closing_to(ends[1]), "Broken pipe");
}

START_TEST(a_failed_write_leaves_the_older_file)
{
	struct rlimit before;
	struct error *error;

	record_awkward_names();
	put_file("old", "precious");
	getrlimit(RLIMIT_FSIZE, &before);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 100, before.rlim_max });
	error = summary_to("old");
	setrlimit(RLIMIT_FSIZE, &before);
	assert_error(error, "File too large");
	ck_assert_str_eq(shell_output("cat old; ls -A"), "preciousold\nr000\n");
}

START_TEST(a_replaced_file_keeps_its_mode_and_its_links)
{
	record_awkward_names();
	shell_output("touch old && chmod 640 old && ln -s old link");
	assert_ok(summary_to("link"));
	ck_assert_str_eq(shell_output("stat -c %%a old; readlink link; head -c 6 old"),
			 "640\nold\nResult");
}

START_TEST(a_fifo_is_written_in_place)
{
	char start[7] = {};
	AUTO_CLOSE int fd = -1;

	record_awkward_names();
	shell_output("mkfifo fifo");
	fd = open("fifo", O_RDONLY | O_NONBLOCK);
	assert_ok(summary_to("fifo"));
	ck_assert_int_eq(read(fd, start, 6), 6);
	ck_assert_str_eq(start, "Result");
}

UNIT_MAIN("output", csv_cells_stay_whole_and_inert, json_keeps_valid_names_exactly,
	  json_is_spelled_as_jansson_spells_it, folded_lines_keep_their_number_of_frames,
	  text_is_aligned_by_display_width_and_has_no_escapes, only_the_summary_cuts_a_long_name,
	  numbers_are_plain_in_a_decimal_comma_locale,
	  the_closing_has_the_summary_and_the_top_functions,
	  a_full_device_or_a_closed_pipe_is_an_error, a_failed_write_leaves_the_older_file,
	  a_replaced_file_keeps_its_mode_and_its_links, a_fifo_is_written_in_place)
