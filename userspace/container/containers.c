// SPDX-License-Identifier: GPL-2.0-only
#include "container/containers.h"

#include "base/clock.h"
#include "base/map.h"
#include "cgroup/layout.h"
#include "container/resolver.h"
#include "container/selection.h"
#include "container/state.h"

#define SURVEY_TIMEOUT (12 * SECOND)
#define FINISH_TIMEOUT (2 * SECOND)
#define SWEEP_INTERVAL (5 * SECOND)
#define MOST_SURVEYED 16384
#define MOST_UNSEEN 4096 /* of cgroups whose directories are out of sight */
#define MOST_ASKS 4
#define ASK_INTERVAL SECOND

struct cgroup {
	struct result_cgroup description;
	struct container container;
	char *path; /* as the sampler has it */
	char *tree_path;
	uint64_t last_use; /* the number of the sweep before it */
	uint64_t ask_time;
	uint32_t pid;
	uint8_t asks;
	bool asking;
	bool described;
	bool gone; /* as of the last sweep */
};

struct containers {
	struct cgroup_tree tree;
	char *state_root;
	char *anchor; /* the sampler's path for the tree's root, or NULL while that is unknown */
	struct resolver resolver;
	struct selection selection;
	bool surveyed;
	size_t targets_given;
	char *target;
	struct map cgroups;
	VECTOR(uint64_t) changed;
	uint64_t sweep_time;
	uint64_t sweeps;
};

struct containers *containers_create(const char *root)
{
	struct containers *containers = xcalloc(1, sizeof(*containers));

	cgroup_tree_init(&containers->tree, root);
	containers->state_root = xstrdup(*root ? root : cgroup_host_root());
	containers->anchor = containers->tree.is_relative ? NULL : xstrdup("");
	containers->sweep_time = clock_now();
	containers->resolver = (struct resolver){ &containers->tree, containers->state_root };
	return containers;
}

static void cgroup_destroy(struct cgroup *cgroup)
{
	free(cgroup->path);
	free(cgroup->tree_path);
	free(cgroup);
}

void containers_destroy(struct containers *containers)
{
	if (!containers)
		return;
	resolver_deinit(&containers->resolver);
	map_for_each(slot, &containers->cgroups)
		cgroup_destroy(slot->value);
	map_deinit(&containers->cgroups);
	vector_deinit(&containers->changed);
	selection_deinit(&containers->selection);
	cgroup_tree_deinit(&containers->tree);
	free(containers->state_root);
	free(containers->anchor);
	free(containers->target);
	free(containers);
}

static bool tells_more(const struct container *found, const struct container *known)
{
	if (!*found->id)
		return *found->runtime && !*known->id && !*known->runtime;
	if (strcmp(found->id, known->id) != 0)
		return true;
	return (*found->name && !*known->name) || (*found->image && !*known->image);
}

static void take_answer(struct containers *containers, const struct resolver_report *report)
{
	struct cgroup *cgroup = map_get(&containers->cgroups, report->cgroup);

	if (!cgroup)
		return;
	cgroup->asking = false;
	if (!tells_more(&report->container, &cgroup->container))
		return;
	cgroup->container = report->container;
	if (cgroup->described)
		vector_push(&containers->changed, report->cgroup);
}

static void take_reports(struct containers *containers)
{
	struct resolver_report report;

	while (resolver_poll(&containers->resolver, &report)) {
		if (report.cgroup)
			take_answer(containers, &report);
		else if (report.is_answer)
			selection_offer(&containers->selection, report.path, &report.container);
		selection_follow(&containers->selection, report.path, &report.container);
	}
}

/* The running containers are those that have a cgroup. */
static void survey(struct containers *containers)
{
	CLEANUP(strings_deinit) struct strings paths = {};
	uint64_t deadline = clock_now() + SURVEY_TIMEOUT;

	containers->surveyed = true;
	cgroup_tree_walk(&containers->tree, containers->tree.mount_path ?: "/", MOST_SURVEYED,
			 &paths);
	vector_for_each(path, &paths)
		if (container_may_be_at(*path))
			resolver_ask(&containers->resolver, 0, 0, *path);
	while (resolver_wait(&containers->resolver, deadline))
		take_reports(containers);
}

struct error *containers_select(struct containers *containers, enum container_selector selector,
				const char *text)
{
	if (selector == SELECT_CGROUP)
		return selection_add_cgroup(&containers->selection, &containers->tree, text);
	if (!containers->surveyed)
		survey(containers);
	return selector == SELECT_POD ? selection_add_pod(&containers->selection, text) :
					selection_add_container(&containers->selection, text);
}

const char *containers_next_target(struct containers *containers)
{
	const struct strings *paths = &containers->selection.paths;
	AUTO_FREE char *joined = NULL;

	take_reports(containers);
	if (!containers->anchor || containers->targets_given == paths->count)
		return NULL;
	joined = xasprintf("%s%s", containers->anchor, paths->items[containers->targets_given++]);
	free(containers->target);
	return containers->target = cgroup_path_normalize(joined);
}

const struct cgroup_tree *containers_tree(const struct containers *containers)
{
	return &containers->tree;
}

const struct strings *containers_selected(const struct containers *containers)
{
	return &containers->selection.paths;
}

bool containers_are_selected(const struct containers *containers, uint64_t id)
{
	const struct cgroup *cgroup = map_get(&containers->cgroups, id);

	return cgroup && cgroup_paths_cover(&containers->selection.paths, cgroup->tree_path);
}

const char *containers_name_at(const struct containers *containers, const char *path)
{
	const struct cgroup *cgroup = map_get(&containers->cgroups,
					      cgroup_tree_id(&containers->tree, path));

	return cgroup && cgroup->container.path_length == strlen(cgroup->path) ?
		       cgroup->container.name :
		       "";
}

int containers_fd(const struct containers *containers)
{
	return worker_fd(&containers->resolver.worker);
}

/* A namespace hides where its root lies. The driver's path for any cgroup inside gives it away. */
static void find_anchor(struct containers *containers, uint64_t id, const char *path)
{
	for (const char *rest = path; !containers->anchor; rest = strchrnul(rest + 1, '/')) {
		if (cgroup_tree_id(&containers->tree, *rest ? rest : "/") == id)
			containers->anchor = xstrndup(path, rest - path);
		if (!*rest)
			return;
	}
}

static char *tree_path_of(const struct containers *containers, const char *path)
{
	const char *rest = containers->anchor ? cgroup_path_below(path, containers->anchor) : NULL;

	return rest ? xstrdup(*rest ? rest : "/") : xasprintf("/..%s", path);
}

/* A container's first thread enters the cgroup before its namespaces, so asking again can help. */
static void ask(struct containers *containers, struct cgroup *cgroup)
{
	const struct container *known = &cgroup->container;
	bool settled = *known->id ? *known->name : *known->runtime;
	/* The container of a namespace's root is named above that root. */
	bool above = *known->id && !cgroup_layout_of(cgroup->tree_path).container_length;

	if (settled || cgroup->asking || cgroup->asks >= MOST_ASKS)
		return;
	cgroup->asks++;
	cgroup->ask_time = clock_now();
	cgroup->asking = resolver_ask(&containers->resolver, cgroup->description.id, cgroup->pid,
				      above ? cgroup->path : cgroup->tree_path);
}

static struct cgroup *add_cgroup(struct containers *containers, uint64_t id, const char *path)
{
	struct cgroup *cgroup = xcalloc(1, sizeof(*cgroup));
	struct container *container = &cgroup->container;

	find_anchor(containers, id, path);
	cgroup->path = xstrdup(path);
	cgroup->tree_path = tree_path_of(containers, path);
	cgroup->description = (struct result_cgroup){
		.id = id,
		.path = cgroup->path,
		.container_id = container->id,
		.container_name = container->name,
		.image = container->image,
		.pod = container->pod,
		.runtime = container->runtime,
	};
	container_guess(path, container);
	map_put(&containers->cgroups, id, cgroup);
	return cgroup;
}

void containers_learn(struct containers *containers, const struct sampdrv_cgroup *record)
{
	const char *path = (const char *)record + record->path_offset;
	struct cgroup *cgroup = map_get(&containers->cgroups, record->id);

	if (!record->id || *path != '/')
		return;
	cgroup = cgroup ?: add_cgroup(containers, record->id, path);
	cgroup->pid = record->pid;
	cgroup->last_use = containers->sweeps;
	if (!cgroup->asks)
		ask(containers, cgroup);
}

const struct result_cgroup *containers_describe(struct containers *containers, uint64_t id)
{
	struct cgroup *cgroup = map_get(&containers->cgroups, id);
	struct container *container = cgroup ? &cgroup->container : NULL;

	if (!cgroup)
		return NULL;
	if (!cgroup->described || clock_now() - cgroup->ask_time >= ASK_INTERVAL)
		ask(containers, cgroup);
	if (!*container->id &&
	    cgroup_paths_cover(&containers->selection.given_paths, cgroup->tree_path))
		container_set(container->runtime, RUNTIME_UNKNOWN);
	cgroup->described = true;
	cgroup->last_use = containers->sweeps;
	return &cgroup->description;
}

/* An idle cgroup is not reported again, so it is kept for as long as it may exist. */
static bool is_forgettable(const struct containers *containers, struct cgroup *cgroup,
			   bool is_crowded)
{
	AUTO_FREE char *directory = cgroup_tree_directory(&containers->tree, cgroup->tree_path);
	bool was_gone = cgroup->gone;

	if (directory)
		cgroup->gone = cgroup_tree_id(&containers->tree, cgroup->tree_path) !=
			       cgroup->description.id;
	else
		cgroup->gone = is_crowded;
	return was_gone && cgroup->gone && !cgroup->asking && cgroup->last_use < containers->sweeps;
}

static void sweep(struct containers *containers)
{
	bool is_crowded = containers->cgroups.count > MOST_UNSEEN;

	map_for_each_safe(slot, &containers->cgroups)
		if (is_forgettable(containers, slot->value, is_crowded))
			cgroup_destroy(map_remove(&containers->cgroups, slot->key));
	containers->sweep_time = clock_now();
	containers->sweeps++;
}

const struct result_cgroup *containers_poll(struct containers *containers)
{
	if (!containers->changed.count)
		take_reports(containers);
	if (containers->changed.count) {
		uint64_t id = containers->changed.items[--containers->changed.count];

		return &((struct cgroup *)map_get(&containers->cgroups, id))->description;
	}
	if (clock_now() - containers->sweep_time >= SWEEP_INTERVAL)
		sweep(containers);
	return NULL;
}

static bool awaits_name(const struct containers *containers)
{
	vector_for_each(question, &containers->resolver.questions) {
		const struct cgroup *cgroup = map_get(&containers->cgroups, question->cgroup);

		if (cgroup && cgroup->described)
			return true;
	}
	return false;
}

void containers_finish(struct containers *containers)
{
	uint64_t deadline = clock_now() + FINISH_TIMEOUT;

	while (awaits_name(containers) && resolver_wait(&containers->resolver, deadline))
		take_reports(containers);
}

const char *containers_note(const struct containers *containers)
{
	if (containers->selection.overflowed)
		return "a name was followed to 64 cgroups, which is the most; "
		       "later containers of that name were not sampled";
	if (!containers->anchor && containers->selection.paths.count)
		return "a target was not sampled, because runsa's cgroup namespace hides its path: "
		       "use --cgroupns host";
	return NULL;
}
