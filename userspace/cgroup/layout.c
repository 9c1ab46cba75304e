// SPDX-License-Identifier: GPL-2.0-only
#include "cgroup/layout.h"

#include <string.h>

#include "base/text.h"

#define SHORTEST_POD_UID 32 /* a static pod's, which has no dashes */

/* What stands before the id. The monitors' crio-conmon-ID and libpod-conmon-ID are the host's. */
static const struct {
	const char *prefix;
	const char *runtime;
} forms[] = {
	{ "docker", "docker" },	     { "libpod", "podman" }, { "libpod-payload", "podman" },
	{ "nerdctl", "containerd" }, { "crio", "cri-o" },    { "cri-containerd", "containerd" },
};

static void cut_suffix(char *name, const char *suffix)
{
	if (*name && text_ends_with(name + 1, suffix))
		name[strlen(name) - strlen(suffix)] = 0;
}

static const char *runtime_called(const char *prefix)
{
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (!strcmp(prefix, forms[i].prefix))
			return forms[i].runtime;
	return NULL;
}

/* @name is ID, PREFIX-ID, PREFIX-ID.scope or SLICE:PREFIX:ID. Returns the runtime, or NULL. */
static const char *read_container(char *name, const char *parent, const char **id)
{
	char *start, *colon;

	cut_suffix(name, ".scope");
	if (strlen(name) < CONTAINER_ID_LENGTH)
		return NULL;
	*id = start = name + strlen(name) - CONTAINER_ID_LENGTH;
	if (strspn(start, "0123456789abcdef") != CONTAINER_ID_LENGTH)
		return NULL;
	if (start == name) /* under libpod_parent, a bare id is a pod's */
		return strcmp(parent, "libpod_parent") ? runtime_called(parent) ?: "" : NULL;
	start[-1] = 0;
	colon = strrchr(name, ':');
	return runtime_called(colon ? colon + 1 : name);
}

/* @name is podUID, or kubepods-QOS-podUID.slice with underscores for the UID's dashes. */
static bool is_pod(char *name)
{
	const char *uid = text_starts_with(name, "pod") ? name : NULL;

	if (!uid && strstr(name, "kubepods-"))
		uid = strrchr(name, '-') + 1;
	cut_suffix(name, ".slice");
	if (!uid || !text_starts_with(uid, "pod"))
		return false;
	uid += strlen("pod");
	return strlen(uid) >= SHORTEST_POD_UID && !uid[strspn(uid, "0123456789abcdef-_")];
}

static uid_t user_of(const char *path)
{
	const char *prefix = "/user.slice/user-";

	return text_starts_with(path, prefix) ? strtoul(path + strlen(prefix), NULL, 10) : 0;
}

struct cgroup_layout cgroup_layout_of(const char *path)
{
	struct cgroup_layout layout = { .runtime = "", .user = user_of(path) };
	AUTO_FREE char *copy = xstrdup(path);
	const char *parent = "", *id = NULL;

	for (char *rest = copy, *name; (name = strsep(&rest, "/")); parent = name) {
		size_t end = name - copy + strlen(name);
		const char *runtime = read_container(name, parent, &id);

		if (runtime) {
			memcpy(layout.id, id, CONTAINER_ID_LENGTH);
			layout.runtime = runtime;
			layout.container_length = end;
			break;
		}
		if (is_pod(name))
			layout.pod_length = end;
	}
	return layout;
}

const char *cgroup_path_below(const char *path, const char *ancestor)
{
	size_t length = strcmp(ancestor, "/") ? strlen(ancestor) : 0;

	if (strncmp(path, ancestor, length) != 0 || (path[length] && path[length] != '/'))
		return NULL;
	return strcmp(path + length, "/") ? path + length : "";
}

bool cgroup_paths_cover(const struct strings *ancestors, const char *path)
{
	vector_for_each(ancestor, ancestors)
		if (cgroup_path_below(path, *ancestor))
			return true;
	return false;
}

char *cgroup_path_normalize(const char *path)
{
	AUTO_FREE char *copy = xstrdup(path);
	char *normal = xcalloc(strlen(path) + 2, 1), *end = normal;

	for (char *rest = copy, *name; (name = strsep(&rest, "/"));) {
		char *last = memrchr(normal, '/', end - normal);

		if (!strcmp(name, "..") && last && strcmp(last, "/..") != 0)
			*(end = last) = 0;
		else if (*name && strcmp(name, ".") != 0)
			end = stpcpy(stpcpy(end, "/"), name);
	}
	*normal = '/';
	normal[MAX(end - normal, 1)] = 0;
	return normal;
}

unsigned int cgroup_path_depth(const char *path)
{
	unsigned int depth = 0;

	for (; *path; path++)
		depth += *path == '/' && path[1];
	return depth;
}

bool cgroup_path_ascend(char *path)
{
	char *slash = strrchr(path, '/');

	if (!slash || !path[1])
		return false;
	slash[slash == path] = 0;
	return true;
}
