// SPDX-License-Identifier: GPL-2.0-only
/* Which source files a result can make runsa read. */
#include "naming/source_folders.h"
#include "tests/unit/recording.h"

static struct source_folders folders;

static void offer(const char *path)
{
	assert_ok(source_folders_add(&folders, &(struct strings){ (char *[]){ (char *)path }, 1 }));
}

static void make_tree(void)
{
	enter_scratch();
	shell_output(
		"mkdir -p tree/src tree/.git other/app/src && echo secret >secret.c && "
		"echo top >tree/a.c && echo inner >tree/src/a.c && echo far >other/app/src/a.c && "
		"echo key >tree/.env && echo token >tree/.git/config");
	offer("tree");
}

/* "PATH: FIRST LINE", or the problem. */
static const char *outcome(const char *recorded)
{
	static char said[256];
	CLEANUP(source_text_deinit) struct source_text text = {};
	const char *problem = source_folders_read(&folders, recorded, &text);

	if (problem)
		return problem;
	snprintf(said, sizeof(said), "%s: %s", text.path, text.lines.items[0]);
	return said;
}

START_TEST(the_longest_end_of_the_path_wins)
{
	make_tree();
	ck_assert_str_eq(outcome("/build/app/src/a.c"), "tree/src/a.c: inner");
	ck_assert_str_eq(outcome("./lib/../src//./a.c"), "tree/src/a.c: inner");
	ck_assert_str_eq(outcome("/build/a.c"), "tree/a.c: top");
	offer("other/");
	ck_assert_str_eq(outcome("/build/app/src/a.c"), "other/app/src/a.c: far");
}

START_TEST(nothing_is_read_unless_it_is_offered)
{
	enter_scratch();
	put_file("a.c", "x\n");
	assert_contains(outcome("a.c"), "-source-search-dir");
	assert_error(source_folders_add(&folders, &(struct strings){ (char *[]){ "a.c" }, 1 }),
		     "Not a directory");
}

START_TEST(no_path_leads_out_of_the_folder)
{
	AUTO_FREE char *absolute = xasprintf("%s/secret.c", unit_scratch());
	const char *paths[] = { absolute,
				"../secret.c",
				"src/../../secret.c",
				"link.c",
				"up/secret.c",
				".env",
				".git/config",
				"pipe.c",
				"src",
				"",
				"/",
				".." };

	make_tree();
	shell_output("ln -s ../secret.c tree/link.c && ln -s .. tree/up && mkfifo tree/pipe.c");
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		assert_contains(outcome(paths[i]), "it is in no folder");
}

START_TEST(only_text_of_a_sane_size_is_taken)
{
	CLEANUP(source_text_deinit) struct source_text text = {};

	make_tree();
	shell_output("printf 'a\\0b' >tree/binary.c && truncate -s 17M tree/huge.c");
	assert_contains(outcome("binary.c"), "not text");
	assert_contains(outcome("huge.c"), "larger than");
	put_file("tree/ends.c", "\xef\xbb\xbfone\r\n\nthree");
	ck_assert_ptr_null(source_folders_read(&folders, "ends.c", &text));
	ck_assert_uint_eq(text.lines.count, 3);
	ck_assert_str_eq(text.lines.items[0], "one");
	ck_assert_str_eq(text.lines.items[1], "");
	ck_assert_str_eq(text.lines.items[2], "three");
}

UNIT_MAIN("source_folders", the_longest_end_of_the_path_wins, nothing_is_read_unless_it_is_offered,
	  no_path_leads_out_of_the_folder, only_text_of_a_sane_size_is_taken)
