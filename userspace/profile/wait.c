// SPDX-License-Identifier: GPL-2.0-only
#include "profile/wait.h"

#include <ctype.h>
#include <string.h>

const struct profile_cause profile_causes[PROFILE_CAUSE_COUNT] = {
	[RESULT_WAIT_RUN_QUEUE] = { "run-queue", "a CPU" },
	[RESULT_WAIT_QUOTA] = { "quota", "its cgroup's CPU quota" },
	[RESULT_WAIT_FUTEX] = { "futex", "a lock, a condition or a thread" },
	[RESULT_WAIT_IO] = { "io", "a pipe, a socket or a poll" },
	[RESULT_WAIT_DISK] = { "disk", "a disk" },
	[RESULT_WAIT_SLEEP] = { "sleep", "a time to pass" },
	[RESULT_WAIT_CHILD] = { "child", "a child process" },
	[RESULT_WAIT_STOPPED] = { "stopped", "a signal or a debugger" },
	[RESULT_WAIT_KERNEL] = { "kernel", "something in the kernel" },
	[RESULT_WAIT_OTHER] = { "other", "something else, or unknown" },
	[PROFILE_CAUSE_EARLIER] = { "earlier", "unknown: it began before recording" },
};

static bool reads_alike(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, "-_/ ");
		b += strspn(b, "-_/ ");
		if (!*a || tolower((unsigned char)*a) != *b)
			return !*a && !*b;
	}
}

struct error *profile_cause_find(const char **text)
{
	const char *names[PROFILE_CAUSE_COUNT] = {};

	for (size_t i = 1; i < PROFILE_CAUSE_COUNT; i++) {
		names[i - 1] = profile_causes[i].name;
		if (reads_alike(*text, profile_causes[i].name)) {
			*text = profile_causes[i].name;
			return NULL;
		}
	}
	return error_offer(error_usage("there is no cause '%s'", *text), names);
}
