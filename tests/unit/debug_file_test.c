// SPDX-License-Identifier: GPL-2.0-only
/* Finding a sampled file's debug file inside its container. */
#include "binary/debug_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "tests/unit/recording.h"

#define WITH_ID "-Wl,--build-id=0x0123456789abcdef"
#define OTHER_ID "-Wl,--build-id=0xfedcba9876543210"
#define NO_ID "-Wl,--build-id=none"
#define BY_ID "root/usr/lib/debug/.build-id/01/23456789abcdef.debug"

static char note[DEBUG_FILE_NOTE_SIZE];

/* Leaves the stripped "root/usr/bin/app", its "app.debug", and another build's "stale.debug". */
static void build(const char *flags, const char *stale_flags)
{
	enter_scratch();
	put_file("a.c", "int main(void) { return VALUE; }\n");
	shell_output("cc -g a.c -DVALUE=1 %s -o full && cc -g a.c -DVALUE=2 %s -o stale.debug &&"
		     "objcopy --only-keep-debug full app.debug && mkdir -p root/usr/bin &&"
		     "objcopy -S --add-gnu-debuglink=app.debug full root/usr/bin/app",
		     flags, stale_flags);
}

static int find_for(const char *path)
{
	AUTO_CLOSE int file = open(path, O_RDONLY);
	AUTO_CLOSE int root = open("root", O_PATH);

	return debug_file_find(file, root, "/usr/bin/app", note);
}

static void assert_found(const char *path)
{
	AUTO_CLOSE int fd = find_for("root/usr/bin/app");
	struct stat found, expected;
	char byte;

	ck_assert_msg(fd >= 0, "%s was not found: %s", path, note);
	ck_assert(!fstat(fd, &found) && !stat(path, &expected) && found.st_ino == expected.st_ino);
	ck_assert(read(fd, &byte, 1) == 1 && byte == 0x7f);
}

static void assert_none(const char *words)
{
	ck_assert_int_eq(find_for("root/usr/bin/app"), -1);
	if (words)
		assert_contains(note, words);
	else
		ck_assert_str_eq(note, "");
}

START_TEST(it_is_found_by_build_id_and_in_each_place_of_a_debuglink)
{
	static const char *const places[] = { BY_ID, "root/usr/bin/app.debug",
					      "root/usr/bin/.debug/app.debug",
					      "root/usr/lib/debug/usr/bin/app.debug",
					      "root/usr/lib/debug/bin/app.debug" };

	build(WITH_ID, OTHER_ID);
	assert_none(NULL);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		shell_output("install -D app.debug %s", places[i]);
		assert_found(places[i]);
		ck_assert_str_eq(note, "");
		unlink(places[i]);
	}
}

START_TEST(a_stale_file_is_rejected_with_a_note_and_the_search_goes_on)
{
	build(WITH_ID, OTHER_ID);
	shell_output("install -D stale.debug " BY_ID);
	assert_none("its build id differs: /usr/lib/debug/.build-id/01/");
	shell_output("cp app.debug root/usr/bin");
	assert_found("root/usr/bin/app.debug");
	assert_contains(note, "stale");
}

START_TEST(without_a_build_id_the_crc_decides)
{
	build(NO_ID, NO_ID);
	shell_output("cp stale.debug root/usr/bin/app.debug");
	assert_none("its CRC differs");
	shell_output("cp app.debug root/usr/bin");
	assert_found("root/usr/bin/app.debug");
}

START_TEST(links_are_resolved_inside_the_root)
{
	build(WITH_ID, OTHER_ID);
	shell_output("mkdir root/usr/bin/.debug; ln -s $PWD/app.debug root/usr/bin/app.debug;"
		     "ln -s ../../../../app.debug root/usr/bin/.debug/app.debug");
	assert_none(NULL);
	shell_output("cp app.debug root");
	assert_found("root/app.debug");
}

START_TEST(what_is_no_sound_file_is_passed_over)
{
	build(WITH_ID, OTHER_ID);
	shell_output("mkfifo root/usr/bin/app.debug; mkdir -p root/usr/bin/.debug/app.debug");
	assert_none(NULL);
	shell_output("install -D a.c " BY_ID);
	assert_none("not a valid ELF file");
	ck_assert_int_eq(find_for("a.c"), -1);
}

START_TEST(a_file_with_its_own_dwarf_needs_none)
{
	build(WITH_ID, OTHER_ID);
	shell_output("install -D app.debug " BY_ID);
	ck_assert_int_eq(find_for("full"), -1);
}

START_TEST(a_path_from_outside_a_chroot_is_taken_from_its_root)
{
	AUTO_FREE char *outside = NULL;
	AUTO_CLOSE int root = -1;

	build(WITH_ID, OTHER_ID);
	root = open("root", O_PATH);
	outside = realpath("root/usr/bin/app", NULL);
	ck_assert_str_eq(debug_file_path_in_root(root, outside), "/usr/bin/app");
	ck_assert_str_eq(debug_file_path_in_root(root, "/usr/bin/gone"), "/usr/bin/gone");
	shell_output("install -D full root%s", outside);
	ck_assert_str_eq(debug_file_path_in_root(root, outside), outside);
}

/* This needs libc6-dbg. */
START_TEST(the_host_supplies_a_file_by_build_id)
{
	AUTO_CLOSE int file = open("/usr/lib/x86_64-linux-gnu/libc.so.6", O_RDONLY);

	ck_assert_int_ge(debug_file_find(file, -1, "/elsewhere/libc.so.6", note), 0);
}

UNIT_MAIN("debug_file", it_is_found_by_build_id_and_in_each_place_of_a_debuglink,
	  a_stale_file_is_rejected_with_a_note_and_the_search_goes_on,
	  without_a_build_id_the_crc_decides, links_are_resolved_inside_the_root,
	  what_is_no_sound_file_is_passed_over, a_file_with_its_own_dwarf_needs_none,
	  a_path_from_outside_a_chroot_is_taken_from_its_root, the_host_supplies_a_file_by_build_id)
