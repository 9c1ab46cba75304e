// SPDX-License-Identifier: GPL-2.0-only
#include "cputime/quotas.h"

#include "base/clock.h"
#include "cgroup/layout.h"

#define SURVEY_INTERVAL (3 * SECOND)
#define MOST_WALKED 512 /* below each selected cgroup */
#define MOST_WATCHED 256
#define MOST_PIDS 64

static void list_cgroups(struct quotas *quotas)
{
	const struct strings *selected = containers_selected(quotas->containers);

	strings_deinit(&quotas->cgroups);
	quotas->selected_count = selected->count;
	vector_for_each(path, selected) {
		CLEANUP(strings_deinit) struct strings below = {};

		strings_add_once(&quotas->cgroups, *path);
		cgroup_tree_walk(containers_tree(quotas->containers), *path, MOST_WALKED, &below);
		vector_for_each(inner, &below)
			if (cgroup_layout_of(*inner).container_length == strlen(*inner) &&
			    quotas->cgroups.count < MOST_WATCHED)
				strings_add_once(&quotas->cgroups, *inner);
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

	while (strings_add_once(seen, level)) {
		watch(quotas, level);
		cgroup_path_ascend(level);
	}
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
	vector_for_each(quota, &quotas->watched)
		if (!quota->current)
			free(quota->path);
	vector_filter(quota, &quotas->watched, quota->current);
}

static void *create(struct feature_context *context)
{
	struct quotas *quotas = xcalloc(1, sizeof(*quotas));

	*quotas = (struct quotas){ context, context->containers, context->targets };
	cpu_trees_init(&quotas->trees, containers_tree(context->containers)->root);
	return quotas;
}

/* Throttling counts from here on. */
static struct error *attach(void *state)
{
	survey(state);
	return NULL;
}

static void destroy(void *state)
{
	struct quotas *quotas = state;

	vector_deinit_each(quota, &quotas->watched, free(quota->path));
	strings_deinit(&quotas->cgroups);
	cpu_trees_deinit(&quotas->trees);
	free(quotas);
}

static void add_event(const struct quotas *quotas, const struct watched_quota *quota,
		      const struct cpu_throttling *before, struct result_writer *writer,
		      uint64_t time)
{
	const struct cpu_throttling *now = &quota->last;
	const struct result_argument arguments[] = {
		[RESULT_QUOTA_LIMIT].count = quota->limit.quota,
		[RESULT_QUOTA_PERIOD].count = quota->limit.period,
		[RESULT_QUOTA_PERIODS].count = now->periods - before->periods,
		[RESULT_QUOTA_THROTTLED_PERIODS].count = now->throttled_periods -
							 before->throttled_periods,
		[RESULT_QUOTA_THROTTLED_TIME].count = now->throttled_time - before->throttled_time,
	};
	const struct result_label label = { RESULT_TRACK_QUOTA, quota->path,
					    containers_name_at(quotas->containers, quota->path) };

	result_add_collection_event(
		writer, &label,
		&(struct result_track_event){ time, time, .argument_count = ARRAY_SIZE(arguments),
					      arguments });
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
	add_event(quotas, quota, &before, writer, time);
}

/* Reads what has happened since the last call, and records it if that time @was_sampled. */
static void record_all(struct quotas *quotas, bool was_sampled)
{
	const struct feature_context *context = quotas->context;

	vector_for_each(quota, &quotas->watched)
		record(quotas, quota, was_sampled ? context->writer : NULL, context->sampler->time);
	if (clock_now() - quotas->survey_time >= SURVEY_INTERVAL ||
	    containers_selected(quotas->containers)->count != quotas->selected_count)
		survey(quotas);
}

static void change(void *state, enum collection_change change)
{
	struct quotas *quotas = state;

	if (change == COLLECTION_RESUMED ||
	    (change == COLLECTION_PAUSED && quotas->context->start_time))
		record_all(quotas, change == COLLECTION_PAUSED);
}

static void save(void *state, bool is_urgent)
{
	struct quotas *quotas = state;

	(void)is_urgent;
	record_all(quotas, !quotas->context->is_paused);
}

const struct feature quotas_feature = {
	.create = create,
	.destroy = destroy,
	.attach = attach,
	.change = change,
	.save = save,
};

bool quotas_read_usage(const struct quotas *quotas, const char *path, struct cpu_usage *usage)
{
	const struct cgroup_tree *tree = containers_tree(quotas->containers);

	return cpu_usage_of_cgroup(tree->version_1 ? &quotas->trees.accounts : tree, path, usage);
}
