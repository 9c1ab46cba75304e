// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/enclosure.h"

#include <fcntl.h>

#include "cgroup/layout.h"

void perf_enclosure_deinit(struct perf_enclosure *enclosure)
{
	free(enclosure->path);
}

void perf_enclosure_include(struct perf_enclosure *enclosure, pid_t pid)
{
	AUTO_FREE char *path = enclosure->is_whole_system ?
				       NULL :
				       cgroup_tree_path_of(enclosure->tree, pid);

	if (!path)
		return;
	if (!enclosure->path) {
		enclosure->path = xstrdup(path);
		enclosure->needs_attaching = true;
	}
	if (cgroup_path_below(path, "/..")) /* outside this cgroup namespace */
		enclosure->is_whole_system = enclosure->needs_attaching = true;
	while (!cgroup_path_below(path, enclosure->path) && cgroup_path_ascend(enclosure->path))
		enclosure->needs_attaching = true;
}

/* Returns a descriptor, or -1 for the host's root or a cgroup that is out of sight. */
static int open_cgroup(const struct perf_enclosure *enclosure)
{
	AUTO_FREE char *directory = NULL;

	if (enclosure->path && (cgroup_path_depth(enclosure->path) || enclosure->tree->adrift))
		directory = cgroup_tree_directory(enclosure->tree, enclosure->path);
	return directory ? open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
}

struct error *perf_enclosure_attach(struct perf_enclosure *enclosure,
				    struct perf_counters *counters)
{
	AUTO_CLOSE int cgroup = enclosure->is_whole_system ? -1 : open_cgroup(enclosure);

	enclosure->needs_attaching = false;
	if (cgroup >= 0) {
		struct error *error = perf_counters_enclose(counters, cgroup);

		if (!error)
			return NULL;
		error_destroy(error);
	}
	enclosure->is_whole_system = true;
	return perf_counters_enclose(counters, -1);
}
