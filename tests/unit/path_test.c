// SPDX-License-Identifier: GPL-2.0-only
/* Opening within a root, while renames elsewhere make the kernel doubt the way. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/syscall.h>

#include "base/path.h"
#include "tests/unit/recording.h"

static int doubts;

/* Takes the C library's place, because no test can time a rename to fall within a lookup. */
long syscall(long number, ...)
{
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	long word[6];
	va_list words;

	va_start(words, number);
	for (size_t i = 0; i < ARRAY_SIZE(word); i++)
		word[i] = va_arg(words, long);
	va_end(words);
	if (number != SYS_openat2 || !doubts)
		return real(number, word[0], word[1], word[2], word[3], word[4], word[5]);
	doubts--;
	errno = EAGAIN;
	return -1;
}

static int open_in_doubt(int times)
{
	AUTO_CLOSE int root = -1;

	enter_scratch();
	put_file("file", "");
	root = open(".", O_PATH);
	doubts = times;
	return path_open_in_root(root, "../../file", O_RDONLY);
}

START_TEST(a_lookup_in_doubt_is_tried_again)
{
	ck_assert_int_ge(open_in_doubt(3), 0);
	ck_assert_int_eq(doubts, 0);
}
END_TEST

START_TEST(but_not_for_ever)
{
	ck_assert_int_eq(open_in_doubt(1000), -1);
}
END_TEST

UNIT_MAIN("path", a_lookup_in_doubt_is_tried_again, but_not_for_ever)
