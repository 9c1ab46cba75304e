// SPDX-License-Identifier: GPL-2.0-only
#include "container/state.h"

#include "base/text.h"
#include "cgroup/layout.h"
#include "container/bolt.h"
#include "container/files.h"

#define BUNDLES "io.containerd.runtime.v2.task"
#define DATABASE "io.containerd.metadata.v1.bolt/meta.db"
#define SANDBOX_NAME "POD" /* as CRI-O and Docker call the container that holds a pod together */

/* A containerd of its own, then those that Docker and Kubernetes distributions bring. */
static const char *const containerd_states[] = {
	"/run/containerd",     "/run/docker/containerd/daemon",
	"/run/k3s/containerd", "/var/snap/microk8s/common/run/containerd",
	"/run/k0s/containerd", "/run/snap.docker/containerd/daemon",
};

static void set_pod(struct container *container, const char *namespace, const char *name)
{
	if (namespace && name)
		snprintf(container->pod, sizeof(container->pod), "%s/%s", namespace, name);
}

/* The kubelet's labels, which Docker keeps as labels and CRI-O as annotations. */
static void read_kubelet_labels(const json_t *labels, struct container *container)
{
	set_pod(container, state_string(labels, "io.kubernetes.pod.namespace"),
		state_string(labels, "io.kubernetes.pod.name"));
	if (*container->pod)
		container_set(container->name,
			      state_string(labels, "io.kubernetes.container.name"));
}

/* The absolute path that a line KEY = "PATH" of a TOML file gives, or NULL. */
static char *read_setting(const struct state_files *files, const char *file, const char *key)
{
	AUTO_FREE char *text = state_read_text(files, "%s", file);

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		line += strspn(line, " \t");
		if (!text_starts_with(line, key))
			continue;
		line += strlen(key);
		line += strspn(line, " \t=\"'");
		if (*line == '/')
			return xstrndup(line, strcspn(line, "\"'"));
	}
	return NULL;
}

static bool read_docker(const struct state_files *files, const char *data_root,
			struct container *container)
{
	AUTO_JSON json_t *state = data_root ?
					  state_read_json(files, "%s/containers/%s/config.v2.json",
							  data_root, container->id) :
					  NULL;
	const json_t *config = json_object_get(state, "Config");
	const char *name = state_string(state, "Name");

	if (!name)
		return false;
	container_set(container->runtime, "docker");
	container_set(container->name, name + (*name == '/'));
	container_set(container->image, state_string(config, "Image"));
	read_kubelet_labels(json_object_get(config, "Labels"), container);
	return true;
}

static bool find_in_docker(const struct state_files *files, const char *configuration,
			   const char *data, struct container *container)
{
	AUTO_JSON json_t *settings = state_read_json(files, "%s/docker/daemon.json", configuration);
	AUTO_FREE char *usual = xasprintf("%s/docker", data);

	return read_docker(files, state_string(settings, "data-root"), container) ||
	       read_docker(files, usual, container);
}

/* However dockerd was told of its data root, it mounts /etc/hostname and the like from there. */
static bool follow_docker_mounts(const struct state_files *files, const json_t *specification,
				 struct container *container)
{
	AUTO_FREE char *marker = xasprintf("/containers/%s/", container->id);
	const json_t *mounts = json_object_get(specification, "mounts");

	for (size_t i = 0; i < json_array_size(mounts); i++) {
		const char *source = state_string(json_array_get(mounts, i), "source");
		const char *end = source ? strstr(source, marker) : NULL;
		AUTO_FREE char *data_root = end ? xstrndup(source, end - source) : NULL;

		if (read_docker(files, data_root, container))
			return true;
	}
	return false;
}

static void read_containerd_database(const struct state_files *files, const char *namespace,
				     struct container *container)
{
	AUTO_FREE char *root = read_setting(files, "/etc/containerd/config.toml", "root");
	AUTO_CLOSE int fd = state_open(files, "%s/" DATABASE, root ?: "/var/lib/containerd");
	const char *id = container->id;
	AUTO_FREE char *image =
		bolt_get(fd, (const char *[]){ "v1", namespace, "containers", id, "image", NULL });
	AUTO_FREE char *name = bolt_get(fd, (const char *[]){ "v1", namespace, "containers", id,
							      "labels", "nerdctl/name", NULL });

	container_set(container->image, image);
	container_set(container->name, name);
}

static void read_cri_annotations(const json_t *annotations, struct container *container)
{
	const char *type = state_string(annotations, "io.kubernetes.cri.container-type");

	if (type && !strcmp(type, "sandbox"))
		container_set(container->name, SANDBOX_NAME);
	container_set(container->name,
		      state_string(annotations, "io.kubernetes.cri.container-name"));
	container_set(container->image, state_string(annotations, "io.kubernetes.cri.image-name"));
	set_pod(container, state_string(annotations, "io.kubernetes.cri.sandbox-namespace"),
		state_string(annotations, "io.kubernetes.cri.sandbox-name"));
}

static bool read_bundle(const struct state_files *files, const char *state, const char *namespace,
			struct container *container)
{
	AUTO_JSON json_t *specification = state_read_json(files, "%s/" BUNDLES "/%s/%s/config.json",
							  state, namespace, container->id);
	const json_t *annotations = json_object_get(specification, "annotations");

	if (!specification)
		return false;
	if (text_starts_with(namespace, "moby"))
		return follow_docker_mounts(files, specification, container);
	container_set(container->runtime, "containerd");
	container_set(container->name, state_string(annotations, "nerdctl/name"));
	read_cri_annotations(annotations, container);
	if (!*container->image)
		read_containerd_database(files, namespace, container);
	return true;
}

static bool find_in_containerd(const struct state_files *files, const char *state,
			       const char *only_namespace, struct container *container)
{
	AUTO_FREE char *bundles = xasprintf("%s/" BUNDLES, state);
	CLEANUP(strings_deinit) struct strings namespaces = {};

	if (only_namespace)
		return read_bundle(files, state, only_namespace, container);
	state_list(files, bundles, "", &namespaces);
	vector_for_each(namespace, &namespaces)
		if (read_bundle(files, state, *namespace, container))
			return true;
	return false;
}

static bool find_in_any_containerd(const struct state_files *files, const char *only_namespace,
				   struct container *container)
{
	AUTO_FREE char *state = read_setting(files, "/etc/containerd/config.toml", "state");

	for (size_t i = 0; i < ARRAY_SIZE(containerd_states); i++)
		if (find_in_containerd(files, containerd_states[i], only_namespace, container))
			return true;
	return state && find_in_containerd(files, state, only_namespace, container);
}

static bool read_crio(const struct state_files *files, const char *store,
		      struct container *container)
{
	AUTO_JSON json_t *specification = state_read_json(files, "%s/%s/userdata/config.json",
							  store, container->id);
	const json_t *annotations = json_object_get(specification, "annotations");

	read_kubelet_labels(annotations, container);
	if (!*container->pod)
		return false;
	container_set(container->runtime, "cri-o");
	container_set(container->image, state_string(annotations, "io.kubernetes.cri-o.ImageName"));
	return true;
}

static bool read_podman(const struct state_files *files, const char *store, const char *list,
			struct container *container)
{
	AUTO_JSON json_t *entries = state_read_json(files, "%s/%s", store, list);

	for (size_t i = 0; i < json_array_size(entries); i++) {
		const json_t *entry = json_array_get(entries, i);
		AUTO_JSON json_t *metadata = NULL;

		if (strcmp(state_string(entry, "id") ?: "", container->id) != 0)
			continue;
		metadata = json_loads(state_string(entry, "metadata") ?: "", 0, NULL);
		container_set(container->runtime, "podman");
		container_set(container->name, json_string_value(json_array_get(
						       json_object_get(entry, "names"), 0)));
		container_set(container->image, state_string(metadata, "image-name"));
		return true;
	}
	return false;
}

/* Podman and CRI-O share a library, which has a store for each storage driver. */
static bool read_storage(const struct state_files *files, const char *root,
			 struct container *container)
{
	CLEANUP(strings_deinit) struct strings names = {};

	if (root)
		state_list(files, root, "-containers", &names);
	vector_for_each(name, &names) {
		AUTO_FREE char *store = xasprintf("%s/%s", root, *name);

		if (read_crio(files, store, container) ||
		    read_podman(files, store, "volatile-containers.json", container) ||
		    read_podman(files, store, "containers.json", container))
			return true;
	}
	return false;
}

static bool find_in_storage(const struct state_files *files, const char *configuration,
			    const char *data, struct container *container)
{
	AUTO_FREE char *settings = xasprintf("%s/containers/storage.conf", configuration);
	AUTO_FREE char *chosen = read_setting(files, settings, "graphroot");
	AUTO_FREE char *usual = xasprintf("%s/containers/storage", data);

	return read_storage(files, chosen, container) || read_storage(files, usual, container);
}

static bool find_in_system(int root, struct container *container)
{
	const struct state_files files = { .root = root };

	return find_in_docker(&files, "/etc", "/var/lib", container) ||
	       find_in_any_containerd(&files, NULL, container) ||
	       read_storage(&files, "/run/containers/storage", container) ||
	       find_in_storage(&files, "/etc", "/var/lib", container);
}

static bool find_in_home(int root, uid_t user, struct container *container)
{
	const struct state_files files = { .root = root, .owner = user };
	AUTO_FREE char *home = state_home(&files);
	AUTO_FREE char *configuration = xasprintf("%s/.config", home ?: "");
	AUTO_FREE char *data = xasprintf("%s/.local/share", home ?: "");

	container->user = user;
	return home && (find_in_storage(&files, configuration, data, container) ||
			find_in_docker(&files, configuration, data, container));
}

/* ctr lets its user choose the id, and uses /NAMESPACE/ID. Only both together are unique. */
static bool find_by_chosen_id(int root, const char *path, struct container *container)
{
	AUTO_FREE char *copy = xstrdup(path + 1);
	char *rest = copy;
	const char *namespace = strsep(&rest, "/"), *id = strsep(&rest, "/");
	struct container found = {};

	container_set(found.id, id);
	container_set(found.name, id);
	if (!id || *namespace == '.' ||
	    !find_in_any_containerd(&(struct state_files){ .root = root }, namespace, &found))
		return false;
	found.path_length = id + strlen(id) - copy + 1;
	snprintf(found.id, sizeof(found.id), "%s/%s", namespace, id);
	*container = found;
	return true;
}

void container_guess(const char *path, struct container *container)
{
	struct cgroup_layout layout = cgroup_layout_of(path);

	*container = (struct container){ .path_length = layout.container_length,
					 .pod_length = layout.pod_length,
					 .user = layout.user };
	container_set(container->id, layout.id);
	container_set(container->runtime, layout.runtime);
}

bool container_may_be_at(const char *path)
{
	size_t length = cgroup_layout_of(path).container_length;

	return length ? !path[length] : cgroup_path_depth(path) == 2;
}

bool container_look_up(int root, const char *path, uid_t owner, struct container *container)
{
	container_guess(path, container);
	if (!*container->id)
		return *path && find_by_chosen_id(root, path, container);
	/* Users name the cgroups of their sessions, and must not pass for the system's containers. */
	if (container->user)
		return find_in_home(root, container->user, container);
	return find_in_system(root, container) || (owner && find_in_home(root, owner, container));
}
