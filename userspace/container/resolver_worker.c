// SPDX-License-Identifier: GPL-2.0-only
#include "container/resolver_worker.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/socket.h>

#include "base/file.h"
#include "base/map.h"
#include "cgroup/layout.h"
#include "container/state.h"

#define MOST_WATCHES 2048 /* they count against a limit that all of the user's programs share */
#define REMEMBERED 512
#define TASKS_TO_COMPARE 8

struct discovery {
	char *path;
	struct container container;
};

struct server {
	const struct cgroup_tree *tree;
	const char *state_root;
	int channel;
	int root;
	int inotify;
	struct map watched; /* paths, by watch descriptor */
	struct discovery *discoveries; /* a ring of the latest */
	size_t discovery_count;
};

static void report(struct server *server, struct resolver_report *message, const char *path)
{
	container_set(message->path, path);
	send(server->channel, message,
	     offsetof(struct resolver_report, path) + strlen(message->path) + 1, MSG_NOSIGNAL);
}

static bool look_up(struct server *server, const char *path, struct container *container)
{
	AUTO_FREE char *directory = cgroup_tree_directory(server->tree, path);
	struct stat status;

	if (!directory || stat(directory, &status))
		status.st_uid = 0;
	return container_look_up(server->root, path, status.st_uid, container);
}

static void announce(struct server *server, const char *path)
{
	struct discovery *discovery = &server->discoveries[server->discovery_count % REMEMBERED];
	struct resolver_report message = {};

	if (!container_may_be_at(path) || !look_up(server, path, &message.container))
		return;
	free(discovery->path);
	*discovery = (struct discovery){ xstrdup(path), message.container };
	server->discovery_count++;
	report(server, &message, path);
}

static bool recall(const struct server *server, const char *path, struct container *container)
{
	for (size_t age = 1; age <= MIN(server->discovery_count, REMEMBERED); age++) {
		const struct discovery *discovery =
			&server->discoveries[(server->discovery_count - age) % REMEMBERED];

		if (cgroup_path_below(path, discovery->path)) {
			*container = discovery->container;
			return true;
		}
	}
	return false;
}

static bool watch(struct server *server, const char *path)
{
	AUTO_FREE char *directory = cgroup_tree_directory(server->tree, path);
	int descriptor;

	if (!directory || server->watched.count >= MOST_WATCHES ||
	    cgroup_layout_of(path).container_length)
		return false;
	descriptor = inotify_add_watch(server->inotify, directory,
				       IN_CREATE | IN_DELETE | IN_ONLYDIR);
	if (descriptor >= 0)
		free(map_put(&server->watched, descriptor, xstrdup(path)));
	return descriptor >= 0;
}

/* Each is watched before it is listed, so that no child falls between the two. */
static void explore(struct server *server, const char *path, bool is_new)
{
	CLEANUP(strings_deinit) struct strings paths = {};

	vector_push(&paths, xstrdup(path));
	for (size_t i = 0; i < paths.count; i++) {
		if (is_new)
			announce(server, paths.items[i]);
		if (watch(server, paths.items[i]))
			cgroup_tree_children(server->tree, paths.items[i], &paths);
	}
}

/* The watch on a cgroup outlives its removal. */
static void unwatch(struct server *server, const char *path)
{
	map_for_each(slot, &server->watched) {
		if (strcmp(slot->value, path) != 0)
			continue;
		inotify_rm_watch(server->inotify, (int)slot->key);
		free(map_remove(&server->watched, slot->key));
		return;
	}
}

static void take_event(struct server *server, const struct inotify_event *event)
{
	const char *parent = map_get(&server->watched, event->wd);
	AUTO_FREE char *path = NULL;

	if (!parent || !(event->mask & IN_ISDIR) || !event->len)
		return;
	path = xasprintf("%s/%s", parent[1] ? parent : "", event->name);
	if (event->mask & IN_CREATE)
		explore(server, path, true);
	else
		unwatch(server, path);
}

static void take_events(struct server *server)
{
	char events[8192] __attribute__((aligned(__alignof__(struct inotify_event))));
	ssize_t size = read(server->inotify, events, sizeof(events));

	for (ssize_t offset = 0; offset < size;) {
		const struct inotify_event *event = (const void *)(events + offset);

		take_event(server, event);
		offset += (ssize_t)(sizeof(*event) + event->len);
	}
}

/* False if either cannot be seen. */
static bool differs(const char *path, const char *other_path)
{
	struct statx one, other;

	return !statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_INO, &one) &&
	       !statx(AT_FDCWD, other_path, AT_STATX_DONT_SYNC, STATX_INO, &other) &&
	       (one.stx_ino != other.stx_ino || one.stx_dev_major != other.stx_dev_major ||
		one.stx_dev_minor != other.stx_dev_minor);
}

/* A service may have mounts of its own, or a chroot, but has the host's root if it has the one. */
static bool is_isolated(const struct server *server, const char *pid)
{
	AUTO_FREE char *pids = xasprintf("/proc/%s/ns/pid", pid);
	AUTO_FREE char *mounts = xasprintf("/proc/%s/ns/mnt", pid);
	AUTO_FREE char *root = xasprintf("/proc/%s/root", pid);

	return differs(pids, "/proc/self/ns/pid") ||
	       (differs(mounts, "/proc/self/ns/mnt") &&
		differs(root, *server->state_root ? server->state_root : "/"));
}

/*
 * A login session is no container for having a browser's sandbox in it, so all threads must agree.
 */
static bool looks_like_container(const struct server *server,
				 const struct resolver_question *question)
{
	AUTO_FREE char *directory = cgroup_tree_directory(server->tree, question->path);
	AUTO_FREE char *pids = directory ? file_read_text("%s/cgroup.procs", directory) :
					   xasprintf("%u", question->pid);
	char *rest = pids;

	if (!pids || !strcmp(question->path, "/"))
		return false;
	for (int i = 0; i < TASKS_TO_COMPARE && rest; i++)
		if (!is_isolated(server, strsep(&rest, "\n")))
			return false;
	return true;
}

/* Returns false when the collector has gone. */
static bool answer(struct server *server)
{
	struct resolver_question question = {};
	struct resolver_report message = { .is_answer = true };
	struct container *container = &message.container;

	if (recv(server->channel, &question, sizeof(question) - 1, 0) <= 0)
		return false;
	message.cgroup = question.cgroup;
	/* Some of a container's files outlast others, so a fresh look may find less. */
	if (!look_up(server, question.path, container) || !*container->image)
		recall(server, question.path, container);
	if (!*container->id && question.cgroup && looks_like_container(server, &question))
		container_set(container->runtime, RUNTIME_UNKNOWN);
	report(server, &message, question.path);
	return true;
}

void resolver_serve(int channel, const struct cgroup_tree *tree, const char *state_root)
{
	struct server server = {
		.tree = tree,
		.state_root = state_root,
		.channel = channel,
		.root = open(*state_root ? state_root : "/", O_PATH | O_DIRECTORY),
		.inotify = inotify_init1(IN_NONBLOCK),
		.discoveries = xcalloc(REMEMBERED, sizeof(*server.discoveries)),
	};
	struct pollfd sources[] = { { server.inotify, POLLIN, 0 }, { channel, POLLIN, 0 } };

	explore(&server, tree->mount_path ?: "/", false);
	do {
		poll(sources, ARRAY_SIZE(sources), -1);
		if (sources[0].revents)
			take_events(&server);
	} while (!sources[1].revents || answer(&server));
	for (size_t i = 0; i < REMEMBERED; i++)
		free(server.discoveries[i].path);
	free(server.discoveries);
	map_free_values(&server.watched);
}
