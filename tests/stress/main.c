// SPDX-License-Identifier: GPL-2.0-only
/*
 * stress rounds FIRST COUNT | fuzz IDENTITY SEED STEPS | faults SCENARIO
 * See docs/internals/testing.md.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine.h"
#include "stress.h"

static _Thread_local uint64_t random_state;

void random_seed(uint64_t seed)
{
	random_state = seed;
}

/* SplitMix64. */
uint64_t random_word(void)
{
	uint64_t word = random_state += 0x9e3779b97f4a7c15;

	word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
	word = (word ^ word >> 27) * 0x94d049bb133111eb;
	return word ^ word >> 31;
}

static __attribute__((format(printf, 2, 0))) int open_formatted(int flags, const char *format,
								va_list arguments)
{
	char path[PATH_MAX];

	vsnprintf(path, sizeof(path), format, arguments);
	return open(path, flags | O_CLOEXEC);
}

bool put_text(const char *text, const char *path, ...)
{
	va_list arguments;
	bool written;
	int fd;

	va_start(arguments, path);
	fd = open_formatted(O_WRONLY, path, arguments);
	va_end(arguments);
	if (fd < 0)
		return false;
	written = write(fd, text, strlen(text)) >= 0;
	close(fd);
	return written;
}

long get_number(const char *path, ...)
{
	char text[32] = {};
	va_list arguments;
	ssize_t size;
	int fd;

	va_start(arguments, path);
	fd = open_formatted(O_RDONLY, path, arguments);
	va_end(arguments);
	if (fd < 0)
		return -1;
	size = read(fd, text, sizeof(text) - 1);
	close(fd);
	return size > 0 ? strtol(text, NULL, 10) : -1;
}

void await_success(pid_t child)
{
	int status;

	expect(child > 0 && waitpid(child, &status, 0) == child);
	if (status)
		errx(1, "a child ended with the status %#x", status);
}

pid_t spawn_idler(void)
{
	pid_t child = fork();

	if (!child) {
		execl("/proc/self/exe", "stress", "nothing", NULL);
		_exit(1);
	}
	return child;
}

static bool is_command(int argc, char **argv, const char *name, int argument_count)
{
	return argc == 2 + argument_count && !strcmp(argv[1], name);
}

int main(int argc, char **argv)
{
	if (is_command(argc, argv, "nothing", 0))
		return 0;
	machine_require();
	setlinebuf(stdout);
	if (is_command(argc, argv, "rounds", 2))
		run_rounds(strtoull(argv[2], NULL, 10), strtoull(argv[3], NULL, 10));
	else if (is_command(argc, argv, "fuzz", 3))
		run_fuzzer(argv[2], strtoull(argv[3], NULL, 10), strtoull(argv[4], NULL, 10));
	else if (is_command(argc, argv, "faults", 1))
		run_faults(argv[2]);
	else
		errx(2,
		     "usage: stress rounds FIRST COUNT | fuzz IDENTITY SEED STEPS | faults SCENARIO");
	return 0;
}
