// SPDX-License-Identifier: GPL-2.0-only
/* What the driverless sampler says when it may not, or cannot, sample. */
#include <errno.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "tests/unit/driverless_rig.h"

#define NOBODY 65534

static void become_unprivileged(void)
{
	if (!getuid())
		ck_assert(!setgroups(0, NULL) && !setgid(NOBODY) && !setuid(NOBODY));
	prctl(PR_SET_DUMPABLE, 1);
}

static long paranoia(void)
{
	return file_read_number("/proc/sys/kernel/perf_event_paranoid", 2);
}

START_TEST(a_user_samples_what_the_setting_allows_and_is_told_the_rest)
{
	become_unprivileged();
	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 0, 0 });
	rig.request.ring_size = 64 << 20;
	launch(burn_a_while);
	if (paranoia() >= 2)
		assert_error(try_open("cpu-clock:uk"), "perf_event_paranoid");
	rig.request.pid_count = 0;
	if (paranoia() >= 1)
		assert_error(try_open("cpu-clock"), "forbids sampling the whole system");
	rig.request.pid_count = 1;
	if (paranoia() > 2)
		return;
	assert_ok(try_open("cpu-clock"));
	begin();
	finish();
	assert_burned(rig.target, 5 * SHORT);
	ck_assert_int_eq(rig.sampler->note && strstr(rig.sampler->note, "user mode"),
			 paranoia() == 2);
}

/* For their switches, threads are attached one by one whatever the user's rights. */
START_TEST(a_target_that_cannot_be_sampled_is_named)
{
	rig.request.switches = SWITCHES_PLAIN;
	rig.target = INT32_MAX;
	assert_error(try_open("cpu-clock"), "no process 2147483647");
	launch(await_start);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 32, 32 });
	assert_error(try_open("cpu-clock"), "open files");
}

START_TEST(a_seccomp_filter_is_named)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_SIZE(rules), rules };

	launch(await_start);
	ck_assert_int_eq(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
	ck_assert_int_eq(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
	assert_error(try_open("cpu-clock"), "seccomp");
}

START_TEST(hardware_events_are_sampled_or_refused_by_name)
{
	launch(burn_a_while);
	if (!processor_get()->has_counters) {
		assert_error(try_open("instructions:u"), "no counters for 'instructions:u'");
		return;
	}
	assert_ok(try_open("instructions:u,branches:u"));
	begin();
	finish();
	ck_assert_uint_gt(rig.samples.count, 20);
	vector_for_each(sample, &rig.samples)
		ck_assert(sample->event < 2 && !sample->header.flags);
}

UNIT_MAIN("driverless refusals", a_user_samples_what_the_setting_allows_and_is_told_the_rest,
	  a_target_that_cannot_be_sampled_is_named, a_seccomp_filter_is_named,
	  hardware_events_are_sampled_or_refused_by_name)
