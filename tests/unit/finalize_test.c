// SPDX-License-Identifier: GPL-2.0-only
/* Adding debug files to a result. */
#include "cli/finalize.h"

#include <fcntl.h>

#include "base/text.h"
#include "cli/terminal/message.h"
#include "tests/unit/recording.h"

#define ID "0123456789abcdef"

static const char source[] =
	"#include <stdio.h>\n"
	"static inline __attribute__((always_inline)) void leaf(void) { asm volatile(\"nop\"); }\n"
	"void hot(void) { leaf(); }\n"
	"int main(void) { return fputs(VALUE, stdout); }\n";

static void compile(const char *name, const char *id)
{
	put_file("a.c", source);
	shell_output(
		"cc -O2 -g -fcf-protection=none a.c -DVALUE='\"%1$s\"' -Wl,--build-id=%2$s -o %1$s",
		name, id);
}

/* Records the stripped "app", and leaves its debug file in "debug/deep/app.debug". */
static void record_stripped(void)
{
	shell_output("mkdir -p debug/deep && objcopy --only-keep-debug full debug/deep/app.debug &&"
		     "objcopy -S --add-gnu-debuglink=debug/deep/app.debug full app");
	record_file("app", NULL, offset_of_function("full", "hot"), 3);
}

static void start(const char *id)
{
	enter_scratch();
	compile("full", id);
	record_stripped();
}

/* Runs @action with its standard output and error in the file "said". */
static struct error *quietly(struct error *(*action)(const char *), const char *argument)
{
	AUTO_CLOSE int file = open("said", O_WRONLY | O_CREAT | O_TRUNC, 0600);
	AUTO_CLOSE int out = dup(STDOUT_FILENO);
	AUTO_CLOSE int err = dup(STDERR_FILENO);
	struct error *error;

	dup2(file, STDOUT_FILENO);
	dup2(file, STDERR_FILENO);
	error = action(argument);
	dup2(out, STDOUT_FILENO);
	dup2(err, STDERR_FILENO);
	return error;
}

static struct error *finalize_with(const char *directories)
{
	CLEANUP(strings_deinit) struct strings list = {};

	text_split(directories, " ", &list);
	return show_finalize(NULL, &list);
}

/* Returns what it said. */
static const char *finalize(const char *directories)
{
	assert_ok(quietly(finalize_with, directories));
	return shell_output("cat said");
}

static void assert_named(void)
{
	ck_assert_str_eq(samples_by("function,source-function", NULL), "hot|leaf|3\n");
	ck_assert_str_eq(json_query("summary", "j['complete'], j['warnings']"), "(True, [])");
}

START_TEST(the_summary_says_what_would_supply_names)
{
	start("0x" ID);
	ck_assert_str_eq(json_query("summary", "[(m['build_id'], m['debug_link'], '-search-dir' in "
					       "m['reason']) for m in j['unnamed_modules']]"),
			 "[('" ID "', 'app.debug', True)]");
	assert_contains(shown((struct show_options){ .report = "summary" }, NULL, NULL), ID);
}

START_TEST(a_file_is_found_by_build_id_and_the_result_needs_it_no_more)
{
	start("0x" ID);
	shell_output(
		"mv debug/deep/app.debug debug/deep/any; mkfifo debug/fifo; ln -s . debug/loop;"
		"md5sum r000/*/* >sums");
	assert_contains(finalize("debug"), "added the debug file of app");
	shell_output("rm -r debug full app; md5sum -c sums");
	assert_named();
}

START_TEST(a_file_is_found_by_debuglink_and_a_stale_one_is_rejected)
{
	start("none");
	shell_output("mkdir stale");
	compile("stale/app.debug", "none");
	assert_contains(finalize("stale"), "its CRC differs: stale/app.debug");
	assert_contains(samples_by("function", NULL), "func@0x");
	finalize("stale debug");
	assert_named();
}

START_TEST(finalizing_again_adds_only_what_is_better)
{
	start("0x" ID);
	shell_output("mkdir symbols; strip -g full -o symbols/app");
	finalize("symbols");
	ck_assert_str_eq(samples_by("source-function", NULL), "hot|3\n");
	finalize("symbols debug");
	assert_named();
	assert_contains(finalize("symbols debug"), "'r000': 0;");
	ck_assert_str_eq(shell_output("ls r000/segments"),
			 "00000001\nadded-00000001\nadded-00000002\n");
}

START_TEST(what_an_interruption_left_does_no_harm)
{
	start("0x" ID);
	shell_output("echo RSAC | tee r000/files/partial-addition >r000/segments/partial-addition");
	ck_assert_str_eq(json_query("summary", "j['complete']"), "True");
	finalize("debug");
	assert_named();
	ck_assert_str_eq(shell_output("find r000 -name 'partial*'"), "");
}

START_TEST(a_collection_that_still_runs_is_not_disturbed)
{
	struct result_run run = plain_run();
	struct recording recording;

	start("0x" ID);
	recording_start(&recording, &run);
	recording_module(&recording, 1, RESULT_MODULE_FILE, "app");
	recording_content(&recording, 1, "app");
	recording_samples(&recording, 1, offset_of_function("full", "hot"), 3);
	ck_assert(result_writer_flush(&recording.writer));
	finalize("debug");
	result_writer_next_segment(&recording.writer);
	recording_finish(&recording);
	assert_named();
}

START_TEST(dwarf_that_dwz_shared_is_added_and_never_read_from_outside)
{
	enter_scratch();
	compile("full", "0x" ID);
	compile("other", "sha1");
	shell_output("mkdir shared; dwz -m $PWD/shared/common full other");
	record_stripped();
	finalize("debug");
	ck_assert_str_eq(samples_by("source-function", NULL), "hot|3\n");
	assert_contains(shell_output("cat err"), "inlined functions may be missing");
	finalize("shared");
	shell_output("rm -r shared");
	assert_named();
	assert_contains(finalize("debug"), "'r000': 0;");
}

static void serve(const char *path)
{
	AUTO_FREE char *here = get_current_dir_name();
	AUTO_FREE char *url = xasprintf("file://%s/server", here);
	AUTO_FREE char *cache = xasprintf("%s/cache", here);

	shell_output("install -D %s server/buildid/" ID "/debuginfo", path);
	setenv("DEBUGINFOD_URLS", url, true);
	setenv("DEBUGINFOD_CACHE_PATH", cache, true);
}

START_TEST(the_closing_report_asks_debuginfod_and_other_reports_do_not)
{
	start("0x" ID);
	serve("debug/deep/app.debug");
	assert_contains(samples_by("function", NULL), "func@0x");
	assert_ok(quietly(show_closing, "r000"));
	assert_contains(shell_output("cat said"), "  hot\n");
	shell_output("rm -r server cache");
	assert_named();
}

START_TEST(under_quiet_only_the_warnings_are_told)
{
	start("0x" ID);
	compile("other", "sha1");
	serve("other");
	message_be_quiet();
	assert_ok(quietly(show_closing, "r000"));
	ck_assert_str_eq(shell_output("grep ^runsa: said | cut -d: -f2"), " warning\n");
}

START_TEST(a_wrong_file_from_debuginfod_is_rejected)
{
	start("0x" ID);
	compile("other", "sha1");
	serve("other");
	assert_contains(finalize(""), "its build id differs: the one from debuginfod");
	assert_contains(samples_by("function", NULL), "func@0x");
}

START_TEST(a_missing_directory_is_an_error)
{
	start("0x" ID);
	assert_error(quietly(finalize_with, "nowhere"), "cannot search 'nowhere'");
}

START_TEST(the_collectors_note_and_a_lost_debug_file_are_warnings)
{
	struct result_run run = plain_run();
	struct recording recording;

	start("0x" ID);
	recording_start(&recording, &run);
	recording_module(&recording, 1, RESULT_MODULE_FILE, "app");
	recording_content(&recording, 1, "app");
	result_add_content(&recording.writer,
			   &(struct result_content){ 1, "", "", ID ID, "one was stale" });
	recording_samples(&recording, 1, 0, 1);
	recording_finish(&recording);
	ck_assert_str_eq(json_query("summary", "j['complete'], j['warnings'][1:]"),
			 "(False, ['app: one was stale', "
			 "'app: a debug file in the result cannot be used'])");
}

UNIT_MAIN("finalize", the_summary_says_what_would_supply_names,
	  a_file_is_found_by_build_id_and_the_result_needs_it_no_more,
	  a_file_is_found_by_debuglink_and_a_stale_one_is_rejected,
	  finalizing_again_adds_only_what_is_better, what_an_interruption_left_does_no_harm,
	  a_collection_that_still_runs_is_not_disturbed,
	  dwarf_that_dwz_shared_is_added_and_never_read_from_outside,
	  the_closing_report_asks_debuginfod_and_other_reports_do_not,
	  under_quiet_only_the_warnings_are_told, a_wrong_file_from_debuginfod_is_rejected,
	  a_missing_directory_is_an_error, the_collectors_note_and_a_lost_debug_file_are_warnings)
