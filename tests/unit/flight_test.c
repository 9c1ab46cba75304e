// SPDX-License-Identifier: GPL-2.0-only
/* A flight recorder's parts: telling spikes, reading quotas, and the sample counts of a window. */
#include <string.h>

#include "base/clock.h"
#include "cgroup/cpu_quota.h"
#include "cgroup/cpu_usage.h"
#include "flight/spike.h"
#include "record/stats.h"
#include "tests/unit/container_host.h"
#include "tests/unit/recording.h"

#define STEP (SECOND / 2)

/* Each digit is a reading in tenths of @cpus, and # is all. Gives a ! for each that is reported. */
static const char *reports(const char *readings, double cpus)
{
	static const struct spike_rule rule = { 0.9, 2 * SECOND };
	static char marks[64];
	struct spike spike = {};
	uint64_t usage = 77 * SECOND;

	ck_assert(!spike_update(&spike, &rule, STEP, usage, cpus));
	for (size_t i = 0; readings[i]; i++) {
		usage += (uint64_t)((readings[i] == '#' ? 10 : readings[i] - '0') * cpus * STEP /
				    10);
		marks[i] = spike_update(&spike, &rule, (i + 2) * STEP, usage, cpus) ? '!' : '.';
		marks[i + 1] = 0;
	}
	return marks;
}

START_TEST(a_spike_is_reported_once_when_it_has_lasted)
{
	ck_assert_str_eq(reports("00##########00", 0.5), ".....!........");
	ck_assert_str_eq(reports("0###0###0###0", 4), ".............");
	ck_assert_str_eq(reports("888888888888", 1), "............");
}
END_TEST

START_TEST(a_dip_neither_hides_a_spike_nor_makes_it_two)
{
	ck_assert_str_eq(reports("##8#", 1), "...!");
	ck_assert_str_eq(reports("####00######", 1), "...!........");
	ck_assert_str_eq(reports("####0000####", 1), "...!.......!");
}
END_TEST

START_TEST(one_huge_reading_is_no_spike)
{
	const struct spike_rule rule = { 0.9, SECOND };
	struct spike spike = {};

	for (uint64_t step = 1; step < 10; step++)
		ck_assert(
			!spike_update(&spike, &rule, step * STEP, step < 3 ? 0 : 3600 * SECOND, 1));
}
END_TEST

static void assert_quota(const struct cpu_trees *trees, const char *path, const char *holder,
			 uint64_t milliseconds)
{
	AUTO_FREE char *found = xstrdup(path);

	ck_assert_uint_eq(cpu_quota_find(trees, found).quota, milliseconds * MILLISECOND);
	ck_assert_str_eq(found, holder);
}

static void assert_pod(void)
{
	struct cpu_throttling throttling;
	struct cpu_trees trees;
	struct cpu_usage usage;

	cpu_trees_init(&trees, host_root());
	assert_quota(&trees, "/pod/loose", "/pod", 50);
	assert_quota(&trees, "/pod/tight/below", "/pod/tight", 100);
	assert_quota(&trees, "/free", "", 0);
	ck_assert(cpu_throttling_read(&trees, "/pod", &throttling));
	ck_assert(throttling.periods == 9 && throttling.throttled_periods == 4 &&
		  throttling.throttled_time == 3000);
	ck_assert(cpu_usage_of_cgroup(&trees.accounts, "/pod", &usage) &&
		  usage.user + usage.kernel == 7000);
	ck_assert(!cpu_usage_of_cgroup(&trees.accounts, "/gone", &usage));
	cpu_trees_deinit(&trees);
}

START_TEST(the_tightest_quota_counts_under_version_2)
{
	host_write("/proc/self/cgroup", "0::/\n");
	host_write("/proc/self/mountinfo", "1 1 0:1 / /cg rw - cgroup2 none rw\n");
	host_write("/cg/free/cpu.max", "max 100000\n");
	host_write("/cg/pod/cpu.max", "50000 100000\n");
	host_write("/cg/pod/loose/cpu.max", "20000 10000\n");
	host_write("/cg/pod/tight/cpu.max", "100000 1000000\n");
	host_write("/cg/pod/cpu.stat",
		   "usage_usec 7\nnr_periods 9\nnr_throttled 4\nthrottled_usec 3\n");
	assert_pod();
}
END_TEST

static void limit_version_1(const char *path, int quota, int period)
{
	AUTO_FREE char *quota_file = xasprintf("/cpu%s/cpu.cfs_quota_us", path);
	AUTO_FREE char *period_file = xasprintf("/cpu%s/cpu.cfs_period_us", path);

	host_write(quota_file, "%d\n", quota);
	host_write(period_file, "%d\n", period);
}

START_TEST(and_under_version_1_with_its_two_hierarchies)
{
	host_write("/proc/self/cgroup", "3:cpuset:/\n2:cpuacct:/\n1:cpu:/\n0::/\n");
	host_write("/proc/self/mountinfo", "1 1 0:1 / /acct rw - cgroup none rw,cpuacct\n"
					   "2 1 0:2 / /cpu rw - cgroup none rw,cpu\n");
	limit_version_1("/free", -1, 100000);
	limit_version_1("/pod", 50000, 100000);
	limit_version_1("/pod/loose", 20000, 10000);
	limit_version_1("/pod/tight", 100000, 1000000);
	host_write("/cpu/pod/cpu.stat", "nr_periods 9\nnr_throttled 4\nthrottled_time 3000\n");
	host_write("/acct/pod/cpuacct.usage", "7000\n");
	assert_pod();
}
END_TEST

/* An hour with all the counters, and then 2 s at 3 GHz with half of them. */
START_TEST(a_window_has_its_own_start_counts_frequency_and_shares)
{
	struct result_run run = plain_run();
	uint64_t start = run.start_time + 3600 * SECOND;
	struct stats before = { { start, 1000, 900, 60, 40, 5, 7 } };
	struct stats after = { { start + 2 * SECOND, 1013, 910, 60, 43, 5, 7 } };
	struct recording recording;

	vector_push(&before.shares, (struct result_share){ 0, 0, 3600 * SECOND, 3600 * SECOND });
	vector_push(&after.shares, (struct result_share){ 0, 0, 3602 * SECOND, 3601 * SECOND });
	enter_scratch();
	recording_start(&recording, &run);
	result_add_window(&recording.writer,
			  &(struct result_window){ 2 * SECOND, 86400 * SECOND, before.counts });
	recording_module(&recording, 1, RESULT_MODULE_UNKNOWN, "[unknown]");
	recording.next.time = start;
	recording.next.weight = 150000000;
	recording_samples(&recording, 1, 0, 10);
	result_add_window(&recording.writer,
			  &(struct result_window){ 2 * SECOND, 0, after.counts });
	result_add_account(&recording.writer,
			   &(struct result_account){ RESULT_ACCOUNT_CPU, .begin = start,
						     .end = start + 2 * SECOND, .time = SECOND,
						     .cycles = 3000000000 });
	stats_write(&after, &before, &recording.writer);
	result_add_end(&recording.writer, "done");
	recording_abandon(&recording);
	ck_assert_str_eq(
		json_query(
			"summary",
			"j['complete'], j['started'], j['elapsed_time'], "
			"list(j['samples'].values()), j['throttled'], j['sideband_lost'], "
			"j['frequency'], j['cpu_time'], j['cpu_use'], j['window']['dropped_time']"),
		"(True, '1970-01-02T00:00:00Z', 2.0, [13, 10, 0, 3], 0, 0, 3000000000, 1.0, 50.0, 3600.0)");
	stats_deinit(&before);
	stats_deinit(&after);
}
END_TEST

/* Of five periods of 100 ns. */
static void add_quota(struct recording *recording, const char *path, const char *name,
		      uint64_t limit, uint64_t throttled, uint64_t time)
{
	const struct result_argument counts[] = { { .count = limit },
						  { .count = 100 },
						  { .count = 5 },
						  { .count = throttled },
						  { .count = time } };
	const uint64_t now = plain_run().start_time;

	result_add_collection_event(
		&recording->writer, &(struct result_label){ RESULT_TRACK_QUOTA, path, name },
		&(struct result_track_event){ now, now, .argument_count = ARRAY_SIZE(counts),
					      counts });
}

START_TEST(the_summary_adds_up_throttling_for_each_cgroup)
{
	struct result_run run = plain_run();
	struct recording recording;

	enter_scratch();
	recording_start(&recording, &run);
	add_quota(&recording, "/pod", "", 200, 0, 0);
	add_quota(&recording, "/pod/1", "api\033", 25, 4, SECOND);
	add_quota(&recording, "/pod/1", "", 50, 1, SECOND / 2);
	recording_finish(&recording);
	assert_contains(
		shown((struct show_options){ .report = "summary" }, NULL, NULL),
		"api\\x1b has 0.50 CPUs, and was throttled in 5 of 10 periods, for 1.500 s");
	ck_assert_str_eq(
		json_query("summary",
			   "[(q['cgroup'], q['cpus'], q['periods']) for q in j['quotas']]"),
		"[('/pod/1', 0.5, 10), ('/pod', 2.0, 5)]");
}
END_TEST

UNIT_MAIN("flight", a_spike_is_reported_once_when_it_has_lasted,
	  a_dip_neither_hides_a_spike_nor_makes_it_two, one_huge_reading_is_no_spike,
	  the_tightest_quota_counts_under_version_2, and_under_version_1_with_its_two_hierarchies,
	  a_window_has_its_own_start_counts_frequency_and_shares,
	  the_summary_adds_up_throttling_for_each_cgroup)
