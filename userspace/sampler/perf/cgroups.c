// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/cgroups.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "procfs/path.h"

void perf_cgroups_deinit(struct perf_cgroups *cgroups)
{
	vector_deinit_each(target, &cgroups->targets, free(target->path));
	cgroup_tree_deinit(&cgroups->tree);
}

/* A cgroup may be removed at any moment, which is no error. */
static struct error *attach(const struct cgroup_tree *tree, struct perf_counters *counters,
			    struct perf_cgroup_target *target)
{
	AUTO_FREE char *directory = cgroup_tree_directory(tree, target->path);
	AUTO_CLOSE int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat status;
	struct error *error;

	target->id = target->attachment = 0;
	if (fd < 0 || fstat(fd, &status))
		return errno == ENOENT ? NULL : error_errno(errno, "cannot open '%s'", directory);
	target->id = status.st_ino;
	target->attachment = ++counters->attachment;
	error = perf_counters_attach_cgroup(counters, fd, target->attachment);
	if (!error || cgroup_tree_id(tree, target->path) == target->id)
		return error;
	error_destroy(error);
	return NULL;
}

struct error *perf_cgroups_add(struct perf_cgroups *cgroups, struct perf_counters *counters,
			       const char *path)
{
	AUTO_FREE char *directory = cgroup_tree_directory(&cgroups->tree, path);

	if (!directory)
		return error_remedy(
			error_new("the cgroup '%s' is not mounted here, which perf needs", path),
			"in a container, add --cgroupns host -v /sys/fs/cgroup:/sys/fs/cgroup:ro");
	vector_push(&cgroups->targets, (struct perf_cgroup_target){ .path = xstrdup(path) });
	return attach(&cgroups->tree, counters,
		      &cgroups->targets.items[cgroups->targets.count - 1]);
}

bool perf_cgroups_refresh(struct perf_cgroups *cgroups, struct perf_counters *counters, bool all)
{
	bool any = false;

	vector_for_each(target, &cgroups->targets) {
		if (!all && cgroup_tree_id(&cgroups->tree, target->path) == target->id)
			continue;
		if (target->attachment)
			perf_counters_detach(counters, target->attachment);
		error_destroy(attach(&cgroups->tree, counters, target));
		any |= target->attachment != 0;
	}
	return any;
}

void perf_cgroup_yield(const struct sampdrv_cgroup *model, const char *path,
		       struct record_sink *sink)
{
	struct sampdrv_cgroup record = *model;

	record.header.type = SAMPDRV_RECORD_CGROUP;
	record.path_offset = sizeof(record);
	sink_yield_with_path(&record.header, sizeof(record), path, sink);
}

uint64_t perf_cgroups_yield_thread(const struct perf_cgroups *cgroups, struct sampdrv_cgroup model,
				   uint32_t tid, struct record_sink *sink)
{
	AUTO_FREE char *path = cgroup_tree_path_of(&cgroups->tree, (pid_t)tid);
	AUTO_FREE char *directory = path ? cgroup_tree_directory(&cgroups->tree, path) : NULL;
	uint64_t id = directory ? cgroup_tree_id(&cgroups->tree, path) : model.id;

	if (!path || !id || (model.id && model.id != id))
		return 0;
	model.id = id;
	perf_cgroup_yield(&model, path, sink);
	return id;
}
