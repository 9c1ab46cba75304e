// SPDX-License-Identifier: GPL-2.0-only
#include "container/selection.h"

#include "base/text.h"
#include "cgroup/layout.h"
#include "uapi/sampdrv.h"

#define SHORT_ID 12
#define MOST_LISTED 20

/* From the worst to the best. As in Docker, a name comes before the start of an id. */
enum match {
	MATCH_NONE,
	MATCH_ID_START,
	MATCH_NAME,
	MATCH_ID,
};

void selection_deinit(struct selection *selection)
{
	vector_deinit_each(running, &selection->running, free(running->path));
	vector_deinit(&selection->followed);
	strings_deinit(&selection->paths);
	strings_deinit(&selection->given_paths);
}

void selection_offer(struct selection *selection, const char *path,
		     const struct container *container)
{
	if (*container->id && container->path_length == strlen(path))
		vector_push(&selection->running,
			    (struct running_container){ xstrdup(path), *container });
}

static void add_path(struct selection *selection, const char *text, size_t length)
{
	AUTO_FREE char *path = xstrndup(text, length);

	if (cgroup_paths_cover(&selection->paths, path))
		return;
	if (selection->paths.count < SAMPDRV_MAX_CGROUPS)
		vector_push(&selection->paths, steal(path));
	else
		selection->overflowed = true;
}

static struct error *check_room(const struct selection *selection)
{
	if (!selection->overflowed)
		return NULL;
	return error_remedy(error_new("at most %d containers and cgroups can be selected",
				      SAMPDRV_MAX_CGROUPS),
			    "give -cgroup a cgroup that holds them all, or use -a");
}

void selection_follow(struct selection *selection, const char *path,
		      const struct container *container)
{
	vector_for_each(followed, &selection->followed) {
		if (!container->path_length || followed->user != container->user ||
		    strcmp(followed->runtime, container->runtime) != 0 ||
		    strcmp(followed->pod, container->pod) != 0)
			continue;
		if (!*followed->name)
			add_path(selection, path, container->pod_length ?: container->path_length);
		else if (!strcmp(followed->name, container->name))
			add_path(selection, path, container->path_length);
	}
}

/* The labels, those most like @wanted first. There must be some. */
static char *list(struct strings *labels, const char *wanted)
{
	AUTO_FREE char *nearest = text_list_nearest(labels, wanted, MOST_LISTED);

	if (labels->count <= MOST_LISTED)
		return steal(nearest);
	return xasprintf("%s and %zu more", nearest, labels->count - MOST_LISTED);
}

static struct error *offer_choice(struct error *error, struct strings *labels, const char *wanted,
				  const char *otherwise)
{
	AUTO_FREE char *text = labels->count ? list(labels, wanted) : NULL;

	return text ? error_remedy(error, "choose one of: %s", text) :
		      error_remedy(error, "%s", otherwise);
}

static char *full_name(const struct container *container)
{
	return xasprintf("%s%s%s", container->pod, *container->pod ? "/" : "", container->name);
}

static char *label_of(const struct container *container)
{
	int length = strchr(container->id, '/') ? (int)sizeof(container->id) : SHORT_ID;
	AUTO_FREE char *name = full_name(container);

	if (!*container->name)
		return xstrndup(container->id, length);
	return xasprintf("%s (%.*s)", name, length, container->id);
}

static enum match match_of(const struct container *container, const char *text)
{
	AUTO_FREE char *name = full_name(container);
	const char *bare = text + (*text == '/');

	if (!strcmp(container->id, text))
		return MATCH_ID;
	if (*bare && (!strcmp(container->name, bare) || !strcmp(name, bare)))
		return MATCH_NAME;
	if (*text && !strchr(container->id, '/') && text_starts_with(container->id, text))
		return MATCH_ID_START;
	return MATCH_NONE;
}

static struct error *unknown_container(const struct selection *selection, struct strings *labels,
				       const char *text)
{
	struct error *error = error_new("no running container is called '%s'", text);
	AUTO_FREE char *ids = NULL;

	vector_for_each(running, &selection->running)
		if (*running->container.name)
			return offer_choice(error, labels, text, "");
	if (!labels->count)
		return error_remedy(error, "none is in sight: start it first; from inside a "
					   "container, others show only with --pid host");
	ids = list(labels, text);
	return error_remedy(
		error, "no runtime's state could be read: run as root, or give an id: %s", ids);
}

/* Kubernetes' containers are told as RUNTIME://ID. */
static const char *without_scheme(const char *text)
{
	const char *end = strstr(text, "://");

	return end ? end + strlen("://") : text;
}

struct error *selection_add_container(struct selection *selection, const char *text)
{
	CLEANUP(strings_deinit) struct strings labels = {};
	const struct running_container *chosen = NULL;
	enum match best = MATCH_NONE;

	text = without_scheme(text);
	vector_for_each(running, &selection->running)
		best = MAX(best, match_of(&running->container, text));
	vector_for_each(running, &selection->running) {
		if (match_of(&running->container, text) != best)
			continue;
		vector_push(&labels, label_of(&running->container));
		chosen = running;
	}
	if (!chosen || best == MATCH_NONE)
		return unknown_container(selection, &labels, text);
	if (labels.count > 1)
		return offer_choice(error_new("'%s' is ambiguous: %zu containers match it", text,
					      labels.count),
				    &labels, text, "");
	if (best == MATCH_NAME)
		vector_push(&selection->followed, chosen->container);
	add_path(selection, chosen->path, strlen(chosen->path));
	return check_room(selection);
}

static struct error *follow_pod(struct selection *selection, struct container member)
{
	*member.name = 0;
	vector_push(&selection->followed, member);
	vector_for_each(running, &selection->running)
		selection_follow(selection, running->path, &running->container);
	return check_room(selection);
}

struct error *selection_add_pod(struct selection *selection, const char *text)
{
	CLEANUP(strings_deinit) struct strings all = {};
	CLEANUP(strings_deinit) struct strings matching = {};
	const struct container *member = NULL;

	vector_for_each(running, &selection->running) {
		const char *pod = running->container.pod, *slash = strchr(pod, '/');

		if (!slash)
			continue;
		strings_add_once(&all, pod);
		if (strcmp(pod, text) != 0 && strcmp(slash + 1, text) != 0)
			continue;
		strings_add_once(&matching, pod);
		member = &running->container;
	}
	if (!member)
		return offer_choice(error_new("no running pod is called '%s'", text), &all, text,
				    "none is in sight: run as root, on the pod's own node");
	if (matching.count > 1)
		return offer_choice(error_new("'%s' is ambiguous: %zu pods match it", text,
					      matching.count),
				    &matching, text, "");
	return follow_pod(selection, *member);
}

static struct error *unknown_cgroup(const struct cgroup_tree *tree, const char *path)
{
	CLEANUP(strings_deinit) struct strings others = {};
	AUTO_FREE char *ancestor = xstrdup(path);

	for (char *slash; !others.count && (slash = strrchr(ancestor, '/'));) {
		*slash = 0;
		cgroup_tree_children(tree, *ancestor ? ancestor : "/", &others);
	}
	return offer_choice(error_new("there is no cgroup '%s'", path), &others, path,
			    "see /proc/PID/cgroup for the path of a process's cgroup");
}

struct error *selection_add_cgroup(struct selection *selection, const struct cgroup_tree *tree,
				   const char *text)
{
	AUTO_FREE char *path = cgroup_tree_parse(tree, text);
	AUTO_FREE char *directory = cgroup_tree_directory(tree, path);

	if (!*text || (!tree->is_relative && cgroup_path_below(path, "/..")))
		return error_remedy(error_usage("'%s' is not the path of a cgroup", text),
				    "see /proc/PID/cgroup for the path of a process's cgroup");
	/* One that is out of sight is taken on trust. */
	if (directory && !cgroup_tree_id(tree, path))
		return unknown_cgroup(tree, path);
	add_path(selection, path, strlen(path));
	vector_push(&selection->given_paths, steal(path));
	return check_room(selection);
}
