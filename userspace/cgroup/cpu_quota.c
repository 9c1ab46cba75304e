// SPDX-License-Identifier: GPL-2.0-only
#include "cgroup/cpu_quota.h"

#include <string.h>

#include "base/clock.h"
#include "cgroup/layout.h"

void cpu_trees_init(struct cpu_trees *trees, const char *root)
{
	cgroup_tree_init_for(&trees->limits, root, "cpu");
	cgroup_tree_init_for(&trees->accounts, root, "cpuacct");
}

void cpu_trees_deinit(struct cpu_trees *trees)
{
	cgroup_tree_deinit(&trees->limits);
	cgroup_tree_deinit(&trees->accounts);
}

struct cpu_quota cpu_quota_read(const struct cpu_trees *trees, const char *path)
{
	const struct cgroup_tree *tree = &trees->limits;
	AUTO_FREE char *text = cgroup_tree_read(tree, path,
						tree->version_1 ? "cpu.cfs_quota_us" : "cpu.max");
	struct cpu_quota limit = { cgroup_number(text) * MICROSECOND };
	AUTO_FREE char *period = NULL;

	if (!limit.quota)
		return limit;
	if (tree->version_1)
		period = cgroup_tree_read(tree, path, "cpu.cfs_period_us");
	limit.period = cgroup_number(period ?: strchr(text, ' ')) * MICROSECOND;
	return limit.period ? limit : (struct cpu_quota){};
}

static bool is_tighter(struct cpu_quota a, struct cpu_quota b)
{
	return a.quota && (!b.quota ||
			   (double)a.quota / (double)a.period < (double)b.quota / (double)b.period);
}

struct cpu_quota cpu_quota_find(const struct cpu_trees *trees, char *path)
{
	AUTO_FREE char *level = xstrdup(path);
	struct cpu_quota tightest = {};
	size_t length = 0;

	do {
		struct cpu_quota limit = cpu_quota_read(trees, level);

		if (is_tighter(limit, tightest)) {
			tightest = limit;
			length = strlen(level);
		}
	} while (cgroup_path_ascend(level));
	path[length] = 0;
	return tightest;
}

bool cpu_throttling_read(const struct cpu_trees *trees, const char *path,
			 struct cpu_throttling *throttling)
{
	AUTO_FREE char *text = cgroup_tree_read(&trees->limits, path, "cpu.stat");

	*throttling = (struct cpu_throttling){
		cgroup_field(text, "nr_periods"),
		cgroup_field(text, "nr_throttled"),
		trees->limits.version_1 ? cgroup_field(text, "throttled_time") :
					  cgroup_field(text, "throttled_usec") * MICROSECOND,
	};
	return text;
}
