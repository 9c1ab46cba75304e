// SPDX-License-Identifier: GPL-2.0-only
/* Reading /proc/PID/maps, and telling from it where a copy of text may be. */
#include <signal.h>

#include "base/clock.h"
#include "sampler/perf/maps_reader.h"
#include "tests/unit/unit.h"

#define HEADERS "1000-2000 r--p 00000000 08:01 7   /lib/a.so\n"
#define MEMORY "2000-3000 r-xp 00000000 00:00 0 \n"

static bool is_suspected(const char *text)
{
	CLEANUP(proc_maps_deinit) struct proc_maps maps = proc_maps_parse(xstrdup(text));

	return proc_maps_is_among_segments(&maps, proc_maps_next(&maps, 0x2000));
}

START_TEST(only_memory_among_a_files_segments_is_suspected)
{
	ck_assert(is_suspected(HEADERS MEMORY));
	ck_assert(is_suspected(MEMORY "3000-4000 rw-p 00001000 08:01 7   /lib/a.so"));
	ck_assert(!is_suspected(MEMORY));
	ck_assert(!is_suspected("1000-2000 rw-p 00005000 08:01 7   /lib/a.so\n" MEMORY
				"3000-4000 r--p 00000000 08:01 8   /lib/b.so"));
	ck_assert(!is_suspected("2000-3000 r-xp 00001000 00:01 9   /memfd:a (deleted)\n"
				"3000-4000 r--p 00002000 00:01 9   /memfd:a (deleted)"));
}
END_TEST

START_TEST(a_line_that_comes_again_replaces_the_first_and_broken_ones_are_skipped)
{
	CLEANUP(proc_maps_deinit)
	struct proc_maps maps = proc_maps_parse(xstrdup(
		HEADERS MEMORY "2000-5000 rwxs 0000a000 fe:10 12   /a b\\012c\n6000-\n9-8 r-xp"));
	const struct proc_mapping *last = &maps.items[1];

	ck_assert_uint_eq(maps.count, 2);
	ck_assert(last->end == 0x5000 && last->offset == 0xa000 && last->inode == 12);
	ck_assert(last->device == 0xfe10 && last->is_writable && last->is_shared);
	ck_assert_str_eq(last->path, "/a b\nc");
}
END_TEST

START_TEST(a_worker_that_does_not_answer_is_replaced)
{
	struct worker reader = {};
	struct proc_maps maps = {};
	uint64_t time;

	while (!maps_reader_read(&reader, getpid(), &maps, &time))
		continue;
	proc_maps_deinit(&maps);
	kill(reader.pid, SIGSTOP);
	ck_assert(!maps_reader_read(&reader, getpid(), &maps, &time));
	while (!maps_reader_read(&reader, getpid(), &maps, &time))
		continue;
	ck_assert(proc_maps_next(&maps, (uintptr_t)is_suspected)->is_executable);
	ck_assert(time <= clock_now());
	proc_maps_deinit(&maps);
	worker_deinit(&reader, WORKER_GRACE);
}
END_TEST

UNIT_MAIN("maps", only_memory_among_a_files_segments_is_suspected,
	  a_line_that_comes_again_replaces_the_first_and_broken_ones_are_skipped,
	  a_worker_that_does_not_answer_is_replaced)
