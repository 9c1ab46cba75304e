// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/common_cgroup.h"

#include <fcntl.h>

#include "cgroup/layout.h"

void perf_common_cgroup_include(struct perf_common_cgroup *common_cgroup, pid_t pid)
{
	AUTO_FREE char *path = common_cgroup->is_whole_system ?
				       NULL :
				       cgroup_tree_path_of(common_cgroup->tree, pid);

	if (!path)
		return;
	if (!common_cgroup->path) {
		common_cgroup->path = xstrdup(path);
		common_cgroup->needs_attaching = true;
	}
	if (cgroup_path_below(path, "/..")) /* outside this cgroup namespace */
		common_cgroup->is_whole_system = common_cgroup->needs_attaching = true;
	while (!cgroup_path_below(path, common_cgroup->path) &&
	       cgroup_path_ascend(common_cgroup->path))
		common_cgroup->needs_attaching = true;
}

/* Returns a descriptor, or -1 for the host's root or a cgroup that is out of sight. */
static int open_cgroup(const struct perf_common_cgroup *common_cgroup)
{
	AUTO_FREE char *directory = NULL;

	if (common_cgroup->path &&
	    (cgroup_path_depth(common_cgroup->path) || common_cgroup->tree->is_relative))
		directory = cgroup_tree_directory(common_cgroup->tree, common_cgroup->path);
	return directory ? open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
}

struct error *perf_common_cgroup_attach(struct perf_common_cgroup *common_cgroup,
					struct perf_counters *counters)
{
	AUTO_CLOSE int cgroup = common_cgroup->is_whole_system ? -1 : open_cgroup(common_cgroup);

	common_cgroup->needs_attaching = false;
	if (cgroup >= 0) {
		struct error *error = perf_counters_attach_cgroup(counters, cgroup,
								  PERF_COMMON_CGROUP);

		if (!error)
			return NULL;
		error_destroy(error);
	}
	common_cgroup->is_whole_system = true;
	return perf_counters_attach_cgroup(counters, -1, PERF_COMMON_CGROUP);
}
