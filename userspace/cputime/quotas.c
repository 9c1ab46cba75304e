// SPDX-License-Identifier: GPL-2.0-only
#include "cputime/quotas.h"

#include "base/clock.h"
#include "cgroup/layout.h"

#define SURVEY_INTERVAL (3 * SECOND)
#define MOST_WALKED 512 /* below each selected cgroup */
#define MOST_WATCHED 256
#define MOST_PIDS 64

static bool add_once(struct strings *paths, const char *path)
{
	vector_for_each(known, paths)
		if (!strcmp(*known, path))
			return false;
	vector_push(paths, xstrdup(path));
	return true;
}

static void list_cgroups(struct quotas *quotas)
{
	const struct strings *selected = containers_selected(quotas->containers);

	strings_deinit(&quotas->cgroups);
	quotas->selected_count = selected->count;
	vector_for_each(path, selected) {
		CLEANUP(strings_deinit) struct strings below = {};

		add_once(&quotas->cgroups, *path);
		cgroup_tree_walk(containers_tree(quotas->containers), *path, MOST_WALKED, &below);
		vector_for_each(inner, &below)
			if (cgroup_layout_of(*inner).container_length == strlen(*inner) &&
			    quotas->cgroups.count < MOST_WATCHED)
				add_once(&quotas->cgroups, *inner);
	}
}

static void watch(struct quotas *quotas, const char *path)
{
	struct watched_quota fresh = { .limit = cpu_quota_read(&quotas->trees, path),
				       .current = true };

	if (!fresh.limit.quota)
		return;
	vector_for_each(known, &quotas->watched) {
		if (!strcmp(known->path, path)) {
			known->limit = fresh.limit;
			known->current = true;
			return;
		}
	}
	if (quotas->watched.count == MOST_WATCHED ||
	    !cpu_throttling_read(&quotas->trees, path, &fresh.last))
		return;
	fresh.path = xstrdup(path);
	vector_push(&quotas->watched, fresh);
}

static void watch_with_ancestors(struct quotas *quotas, const char *path, struct strings *seen)
{
	AUTO_FREE char *level = xstrdup(path);

	while (add_once(seen, level)) {
		watch(quotas, level);
		cgroup_path_ascend(level);
	}
}

static void drop_unwanted(struct quotas *quotas)
{
	size_t kept = 0;

	vector_for_each(quota, &quotas->watched) {
		if (quota->current)
			quotas->watched.items[kept++] = *quota;
		else
			free(quota->path);
	}
	quotas->watched.count = kept;
}

/* Targets move, containers come and go, and quotas change. */
static void survey(struct quotas *quotas)
{
	CLEANUP(strings_deinit) struct strings seen = {};

	quotas->survey_time = clock_now();
	vector_for_each(quota, &quotas->watched)
		quota->current = false;
	list_cgroups(quotas);
	vector_for_each(path, &quotas->cgroups)
		watch_with_ancestors(quotas, *path, &seen);
	for (size_t i = 0; i < MIN(quotas->targets->pids.count, MOST_PIDS); i++) {
		AUTO_FREE char *path = cgroup_tree_path_of(&quotas->trees.limits,
							   quotas->targets->pids.items[i]);

		if (path)
			watch_with_ancestors(quotas, path, &seen);
	}
	drop_unwanted(quotas);
}

void quotas_init(struct quotas *quotas, const struct containers *containers,
		 const struct targets *targets)
{
	*quotas = (struct quotas){ containers, targets };
	cpu_trees_init(&quotas->trees, containers_tree(containers)->root);
	survey(quotas);
}

void quotas_deinit(struct quotas *quotas)
{
	vector_for_each(quota, &quotas->watched)
		free(quota->path);
	vector_deinit(&quotas->watched);
	strings_deinit(&quotas->cgroups);
	cpu_trees_deinit(&quotas->trees);
}

static void record(const struct quotas *quotas, struct watched_quota *quota,
		   struct result_writer *writer, uint64_t time)
{
	struct cpu_throttling before = quota->last, *now = &quota->last;

	if (!cpu_throttling_read(&quotas->trees, quota->path, now) || !writer ||
	    (!memcmp(now, &before, sizeof(before)) && quota->segment == writer->segment))
		return;
	/* The cgroup has been made anew. */
	if (now->periods < before.periods || now->throttled_periods < before.throttled_periods ||
	    now->throttled_time < before.throttled_time)
		before = (struct cpu_throttling){};
	quota->segment = writer->segment;
	result_add_quota(writer, &(struct result_quota){
					 time, quota->limit.quota, quota->limit.period,
					 now->periods - before.periods,
					 now->throttled_periods - before.throttled_periods,
					 now->throttled_time - before.throttled_time, quota->path,
					 containers_name_at(quotas->containers, quota->path) });
}

void quotas_record(struct quotas *quotas, struct result_writer *writer, uint64_t time)
{
	vector_for_each(quota, &quotas->watched)
		record(quotas, quota, writer, time);
	if (clock_now() - quotas->survey_time >= SURVEY_INTERVAL ||
	    containers_selected(quotas->containers)->count != quotas->selected_count)
		survey(quotas);
}

bool quotas_read_usage(const struct quotas *quotas, const char *path, struct cpu_usage *usage)
{
	const struct cgroup_tree *tree = containers_tree(quotas->containers);

	return cpu_usage_of_cgroup(tree->version_1 ? &quotas->trees.accounts : tree, path, usage);
}
