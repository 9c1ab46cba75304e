// SPDX-License-Identifier: GPL-2.0-only
/* Finding a command's program and libraries before it runs. */
#include "target/preview.h"
#include "tests/unit/recording.h"

/* bin/app needs lib/libown.so, whose constructor leaves a file. */
static void build_program(void)
{
	enter_scratch();
	put_file("own.c", "#include <stdio.h>\n"
			  "__attribute__((constructor)) void own(void) { fopen(\"ran\", \"w\"); }");
	put_file("app.c", "void own(void); int main(void) { own(); }");
	shell_output("mkdir bin lib && cc -shared -fPIC -o lib/libown.so own.c && "
		     "cc -o bin/app app.c -Llib -lown '-Wl,-rpath,$ORIGIN/../lib'");
}

/* The names of the files that a preview of @name maps, as the kernel has them. */
static const char *previewed(const char *name, const char *directory)
{
	CLEANUP(buffer_deinit) struct buffer starts = {};
	struct preview preview = {};
	const char *names;

	preview_map(&preview, name, directory);
	for (size_t i = 0; i < preview.count; i++) {
		AUTO_FREE char *start = xasprintf("%lx-* ", (uintptr_t)preview.files[i].iov_base);

		ck_assert(preview_has(&preview, (uintptr_t)preview.files[i].iov_base));
		buffer_append(&starts, start, strlen(start));
	}
	buffer_string(&starts, "");
	names = shell_output("cd /proc/%d/map_files; for link in %s; do "
			     "basename \"$(readlink $link)\"; done | xargs",
			     getpid(), (char *)starts.items);
	ck_assert(!preview_has(&preview, (uintptr_t)previewed));
	preview_unmap(&preview);
	return names;
}

#define ALL_FILES "app libown.so libc.so.6 ld-linux-x86-64.so.2\n"

START_TEST(a_program_and_its_libraries_are_found_and_none_is_run)
{
	build_program();
	ck_assert_str_eq(previewed("bin/app", NULL), ALL_FILES);
	ck_assert_int_ne(access("ran", F_OK), 0);
}
END_TEST

START_TEST(it_is_found_as_the_exec_will_find_it)
{
	AUTO_FREE char *path = xasprintf("/absent:bin:%s", getenv("PATH"));

	build_program();
	shell_output("ln -s bin/app link");
	ck_assert_str_eq(previewed("./app", "bin"), ALL_FILES);
	ck_assert_str_eq(previewed("./link", NULL), ALL_FILES);
	setenv("PATH", path, 1);
	ck_assert_str_eq(previewed("app", NULL), ALL_FILES);
}
END_TEST

START_TEST(an_unknown_loader_is_not_run)
{
	build_program();
	put_file("loader.c", "#include <stdio.h>\nint main(void) { fopen(\"ran\", \"w\"); }");
	shell_output("cc -static -o loader loader.c && cc -o odd loader.c -Wl,-I,$PWD/loader");
	ck_assert_str_eq(previewed("./odd", NULL), "odd\n");
	ck_assert_str_eq(previewed("./loader", NULL), "loader\n");
	ck_assert_int_ne(access("ran", F_OK), 0);
}
END_TEST

START_TEST(what_is_no_program_has_no_files)
{
	enter_scratch();
	put_file("script", "#!/bin/sh\n");
	shell_output("mkfifo pipe && mkdir folder && chmod +x script pipe");
	ck_assert_str_eq(previewed("./script", NULL), "\n");
	ck_assert_str_eq(previewed("./pipe", NULL), "\n");
	ck_assert_str_eq(previewed("./folder", NULL), "\n");
	ck_assert_str_eq(previewed("absent", NULL), "\n");
}
END_TEST

UNIT_MAIN("preview", a_program_and_its_libraries_are_found_and_none_is_run,
	  it_is_found_as_the_exec_will_find_it, an_unknown_loader_is_not_run,
	  what_is_no_program_has_no_files)
