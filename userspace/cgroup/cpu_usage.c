// SPDX-License-Identifier: GPL-2.0-only
#include "cgroup/cpu_usage.h"

#include "base/clock.h"
#include "base/file.h"
#include "procfs/proc.h"

/* The fields of /proc/PID/stat. */
enum {
	STAT_USER = 14,
	STAT_KERNEL,
	STAT_CHILDREN_USER,
	STAT_CHILDREN_KERNEL,
	STAT_GUEST = 43,
};

static uint64_t stat_time(const char *stat, unsigned int number)
{
	return strtoull(proc_stat_field(stat, number) ?: "", NULL, 10) *
	       (SECOND / sysconf(_SC_CLK_TCK));
}

bool cpu_usage_of_process(uint32_t pid, struct process_usage *usage)
{
	AUTO_FREE char *stat = file_read_text("/proc/%u/stat", pid);

	if (!proc_stat_field(stat, STAT_GUEST))
		return false;
	*usage = (struct process_usage){
		{ stat_time(stat, STAT_USER), stat_time(stat, STAT_KERNEL) },
		{ stat_time(stat, STAT_CHILDREN_USER), stat_time(stat, STAT_CHILDREN_KERNEL) },
		stat_time(stat, STAT_GUEST),
	};
	return true;
}

bool cpu_usage_of_cgroup(const struct cgroup_tree *tree, const char *path, struct cpu_usage *usage)
{
	AUTO_FREE char *text = cgroup_tree_read(tree, path,
						tree->version_1 ? "cpuacct.usage" : "cpu.stat");
	AUTO_FREE char *user = tree->version_1 ?
				       cgroup_tree_read(tree, path, "cpuacct.usage_user") :
				       NULL;
	uint64_t all = tree->version_1 ? cgroup_number(text) :
					 cgroup_field(text, "usage_usec") * MICROSECOND;

	usage->user = MIN(all, tree->version_1 ? cgroup_number(user) :
						 cgroup_field(text, "user_usec") * MICROSECOND);
	usage->kernel = all - usage->user;
	return text;
}

bool cpu_clock_of_process(uint32_t pid, uint64_t *time)
{
	struct timespec now;
	clockid_t clock;

	if (!pid || clock_getcpuclockid((pid_t)pid, &clock) || clock_gettime(clock, &now))
		return false;
	*time = clock_nanoseconds(now);
	return true;
}
