// SPDX-License-Identifier: GPL-2.0-only
/* Text on a terminal: its width, its colour, and progress. */
#include <pty.h>

#include "base/file.h"
#include "base/progress.h"
#include "cli/terminal/message.h"
#include "profile/profile.h"
#include "tests/unit/recording.h"

static struct recording recording;

/* A name of 300 cells, half of them in wide characters, and a terminal escape. */
static void record_long_name(void)
{
	CLEANUP(buffer_deinit) struct buffer symbols = {};
	struct result_run run = plain_run();

	buffer_append(&symbols, "6100 T a\n6200 T \033[5m", 20);
	for (int i = 0; i < 75; i++)
		buffer_append(&symbols, "ab\xe6\xbc\xa2", 5);
	buffer_string(&symbols, "\n6300 T c\n");
	enter_scratch();
	recording_start(&recording, &run);
	recording_module(&recording, 1, RESULT_MODULE_KERNEL, "");
	recording_kallsyms(&recording, 1, (const char *)symbols.items);
	recording_letters(&recording, RESULT_NO_CALLERS, RESULT_STACK_WHOLE, "ab");
	recording_repeat(&recording, 5);
	recording_finish(&recording);
}

/* Leaves in "out" what @report prints on a terminal of that many @columns, and returns it. */
static const char *on_terminal(const char *report, unsigned short columns)
{
	CLEANUP(buffer_deinit) struct buffer text = {};
	AUTO_CLOSE int master = -1;
	pid_t child;

	message_be_quiet();
	child = forkpty(&master, NULL, NULL, &(struct winsize){ 24, columns });
	ck_assert_int_ge(child, 0);
	if (!child)
		_exit(show_report(&(struct show_options){ .report = report }) != NULL);
	file_read_all(master, 1 << 20, &text);
	buffer_string(&text, "");
	put_file("out", (const char *)text.items);
	return shell_output("tr -d '\\r' <out");
}

static long widest_line(void)
{
	return strtol(shell_output("sed 's/\033[[0-9]*m//g' out | LC_ALL=C.UTF-8 wc -L"), NULL, 10);
}

START_TEST(tables_fit_a_terminal_and_are_whole_in_a_file)
{
	static const char *const reports[] = { "summary", "hotspots",	"hw-events", "top-down",
					       "callers", "callstacks", "timeline" };

	record_long_name();
	for (size_t i = 0; i < ARRAY_SIZE(reports); i++) {
		assert_contains(on_terminal(reports[i], 80), "\\x1b[5mab");
		ck_assert_msg(widest_line() <= 80, "%s", shell_output("cat out"));
		on_terminal(reports[i], 200);
		ck_assert_int_le(widest_line(), 200);
		ck_assert_int_ge(widest_line(), 198);
	}
	shown((struct show_options){ .report = "hotspots" }, NULL, NULL);
	ck_assert_int_gt(widest_line(), 300);
	shown((struct show_options){ .report = "hotspots", .width = 60 }, NULL, NULL);
	ck_assert_int_le(widest_line(), 60);
}

START_TEST(a_narrow_terminal_loses_figures_that_others_imply)
{
	record_long_name();
	setenv("NO_COLOR", "1", true);
	assert_contains(on_terminal("top-down", 70), "  Total     Self  Module   Function\n");
	assert_contains(on_terminal("top-down", 130),
			"  Total    Time  Samples     Self    Time  Samples");
}

START_TEST(colour_is_only_for_a_terminal_that_wants_it)
{
	record_long_name();
	setenv("TERM", "xterm", true);
	setenv("NO_COLOR", "", true);
	assert_contains(on_terminal("hotspots", 80), "\033[31m100.00%\033[m");
	ck_assert_ptr_null(
		strchr(shown((struct show_options){ .report = "hotspots" }, NULL, NULL), '\033'));
	setenv("TERM", "dumb", true);
	ck_assert_ptr_null(strchr(on_terminal("hotspots", 80), '\033'));
	setenv("TERM", "xterm", true);
	setenv("NO_COLOR", "1", true);
	ck_assert_ptr_null(strchr(on_terminal("hotspots", 80), '\033'));
}

static struct strings lines;

static void keep_line(const char *line)
{
	vector_push(&lines, xstrdup(line));
}

START_TEST(long_work_shows_progress_and_clears_it)
{
	struct profile profile;

	record_long_name();
	progress_begin(keep_line);
	clock_sleep(PROGRESS_DELAY);
	assert_ok(profile_init(&profile, NULL));
	progress_end();
	progress_note("too late");
	ck_assert_str_eq(lines.items[0], "reading r000: 0%");
	ck_assert_str_eq(lines.items[lines.count - 1], "");
	profile_deinit(&profile);
}

UNIT_MAIN("terminal", tables_fit_a_terminal_and_are_whole_in_a_file,
	  a_narrow_terminal_loses_figures_that_others_imply,
	  colour_is_only_for_a_terminal_that_wants_it, long_work_shows_progress_and_clears_it)
