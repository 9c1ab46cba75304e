// SPDX-License-Identifier: GPL-2.0-only
/* The sanitizers' options are compiled in, because sudo, ssh and some tests clear the environment. */

#ifndef FINDINGS
#define FINDINGS "findings"
#endif

#define LOG "log_path=" FINDINGS "/report"

/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers choose these names */
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);

/*
 * Tests crash parsers on purpose, and expect the signal. The leak checker traces its own process,
 * which fails in a sandbox. A small quarantine keeps the collector's memory flat.
 */
const char *__asan_default_options(void)
{
	return LOG ":handle_segv=0:handle_sigbus=0:detect_leaks=0:allocator_may_return_null=1"
		   ":quarantine_size_mb=1";
}

const char *__ubsan_default_options(void)
{
	return LOG ":print_stacktrace=1";
}
/* NOLINTEND(bugprone-reserved-identifier) */
