// SPDX-License-Identifier: GPL-2.0-only
#include "profile/container.h"

#include <xxhash.h>

#include "base/text.h"

#define MAX_CGROUPS (1 << 20)
#define SHORT_ID_LENGTH 12

#define TEXTS_OF(cgroup)                                                             \
	{                                                                            \
		&(cgroup)->path, &(cgroup)->container_id, &(cgroup)->container_name, \
			&(cgroup)->image, &(cgroup)->pod, &(cgroup)->runtime         \
	}

struct profile_cgroup {
	struct result_cgroup facts;
	struct profile_container *container;
};

static struct result_cgroup no_facts(struct profile_containers *containers)
{
	const char *none = names_intern(containers->names, "");

	return (struct result_cgroup){ 0, none, none, none, none, none, none };
}

static struct profile_container *create_container(struct profile_containers *containers,
						  const char *label)
{
	struct profile_container *container = xcalloc(1, sizeof(*container));

	container->label = label ? names_intern(containers->names, label) : NULL;
	container->facts = no_facts(containers);
	container->all = containers;
	container->index = containers->list.count;
	vector_push(&containers->list, container);
	return container;
}

void profile_containers_init(struct profile_containers *containers, struct names *names)
{
	*containers = (struct profile_containers){ .names = names };
	containers->host = create_container(containers, "[host]");
	containers->lost = create_container(containers, "[unknown]");
}

void profile_containers_deinit(struct profile_containers *containers)
{
	vector_deinit_each(container, &containers->list, free(*container));
	vector_deinit(&containers->cgroups);
	map_free_values(&containers->cgroups_by_id);
	map_deinit(&containers->by_name);
}

static size_t fullness(const struct result_cgroup *facts)
{
	const char *const *texts[] = TEXTS_OF(facts);
	size_t count = *facts->container_id ? ARRAY_SIZE(texts) : 0;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		count += **texts[i] != '\0';
	return count;
}

/* Fills the gaps in @known. Where the two differ, the fuller record wins, or else the later. */
static void merge(struct names *names, struct result_cgroup *known,
		  const struct result_cgroup *update)
{
	const char **old[] = TEXTS_OF(known);
	const char *const *new[] = TEXTS_OF(update);
	bool overrides = fullness(update) >= fullness(known);

	for (size_t i = 0; i < ARRAY_SIZE(old); i++)
		if (**new[i] && (overrides || !**old[i]))
			*old[i] = names_intern(names, *new[i]);
}

void profile_containers_add(struct profile_containers *containers,
			    const struct result_cgroup *cgroup)
{
	struct profile_cgroup *known = map_get(&containers->cgroups_by_id, cgroup->id);

	if (!known && containers->cgroups.count < MAX_CGROUPS) {
		known = xcalloc(1, sizeof(*known));
		known->facts = no_facts(containers);
		map_put(&containers->cgroups_by_id, cgroup->id, known);
		vector_push(&containers->cgroups, known);
	}
	if (known)
		merge(containers->names, &known->facts, cgroup);
}

/* Containers are known by their interned ids, and unknown layouts by their paths. */
static struct profile_container *container_of_cgroup(struct profile_containers *containers,
						     struct map *known,
						     const struct result_cgroup *facts)
{
	uint64_t key = *facts->container_id ? (uintptr_t)facts->container_id :
					      ~(uintptr_t)facts->path;
	struct profile_container *container;

	if (!*facts->container_id && strcmp(facts->runtime, RESULT_RUNTIME_UNKNOWN) != 0)
		return containers->host;
	container = map_get_or_put(known, key, create_container(containers, NULL));
	merge(containers->names, &container->facts, facts);
	return container;
}

/* A higher @level gives a longer label, for containers whose shorter ones are the same. */
static char *label_of(const struct result_cgroup *facts, int level)
{
	int length = level < 2 ? SHORT_ID_LENGTH : INT_MAX;

	if (!*facts->container_id)
		return xasprintf("%s%s", level || !*facts->path ? "cgroup:" : "", facts->path);
	if (!*facts->container_name)
		return xasprintf("%s%.*s", level < 2 ? "" : "#", length, facts->container_id);
	if (!level)
		return xstrdup(facts->container_name);
	return xasprintf("%s#%.*s", facts->container_name, length, facts->container_id);
}

static void relabel(struct profile_containers *containers, struct profile_container *container,
		    int level)
{
	if (container != containers->host && container != containers->lost)
		container->label = names_take(containers->names,
					      label_of(&container->facts, level));
}

static void disambiguate(struct profile_containers *containers, int level)
{
	CLEANUP(map_deinit) struct map by_label = {};

	vector_for_each(container, &containers->list) {
		struct profile_container *namesake =
			map_put(&by_label, (uintptr_t)(*container)->label, *container);

		if (namesake) {
			relabel(containers, namesake, level);
			relabel(containers, *container, level);
		}
	}
}

static uint64_t hash_of(const char *name)
{
	return XXH3_64bits(name, strlen(name));
}

void profile_containers_settle(struct profile_containers *containers)
{
	CLEANUP(map_deinit) struct map known = {};

	vector_for_each(cgroup, &containers->cgroups)
		(*cgroup)->container = container_of_cgroup(containers, &known, &(*cgroup)->facts);
	vector_for_each(container, &containers->list) {
		relabel(containers, *container, 0);
		map_put(&containers->by_name, hash_of((*container)->facts.container_name),
			*container);
	}
	disambiguate(containers, 1);
	disambiguate(containers, 2);
}

struct profile_container *profile_containers_find(const struct profile_containers *containers,
						  uint64_t cgroup)
{
	const struct profile_cgroup *known = map_get(&containers->cgroups_by_id, cgroup);

	return known ? known->container : containers->host;
}

bool profile_container_matches(const struct profile_container *container, const char *text)
{
	if (!strcmp(text, container->label) || !strcmp(text, container->facts.container_name))
		return true;
	return text_starts_with(container->facts.container_id, text) &&
	       !map_get(&container->all->by_name, hash_of(text));
}
