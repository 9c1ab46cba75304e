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

struct sighting {
	char *path;
	struct container container;
};

struct scout {
	const struct cgroup_tree *tree;
	const char *state_root;
	int channel;
	int root;
	int inotify;
	struct map watched; /* paths, by watch descriptor */
	struct sighting *sightings; /* a ring of the latest */
	size_t sighting_count;
};

static void report(struct scout *scout, struct scout_report *message, const char *path)
{
	container_set(message->path, path);
	send(scout->channel, message,
	     offsetof(struct scout_report, path) + strlen(message->path) + 1, MSG_NOSIGNAL);
}

static bool look_up(struct scout *scout, const char *path, struct container *container)
{
	AUTO_FREE char *directory = cgroup_tree_directory(scout->tree, path);
	struct stat status;

	if (!directory || stat(directory, &status))
		status.st_uid = 0;
	return container_look_up(scout->root, path, status.st_uid, container);
}

static void greet(struct scout *scout, const char *path)
{
	struct sighting *sighting = &scout->sightings[scout->sighting_count % REMEMBERED];
	struct scout_report message = {};

	if (!container_may_be_at(path) || !look_up(scout, path, &message.container))
		return;
	free(sighting->path);
	*sighting = (struct sighting){ xstrdup(path), message.container };
	scout->sighting_count++;
	report(scout, &message, path);
}

static bool recall(const struct scout *scout, const char *path, struct container *container)
{
	for (size_t age = 1; age <= MIN(scout->sighting_count, REMEMBERED); age++) {
		const struct sighting *sighting =
			&scout->sightings[(scout->sighting_count - age) % REMEMBERED];

		if (cgroup_path_below(path, sighting->path)) {
			*container = sighting->container;
			return true;
		}
	}
	return false;
}

static bool watch(struct scout *scout, const char *path)
{
	AUTO_FREE char *directory = cgroup_tree_directory(scout->tree, path);
	int descriptor;

	if (!directory || scout->watched.count >= MOST_WATCHES ||
	    cgroup_layout_of(path).container_length)
		return false;
	descriptor = inotify_add_watch(scout->inotify, directory,
				       IN_CREATE | IN_DELETE | IN_ONLYDIR);
	if (descriptor >= 0)
		free(map_put(&scout->watched, descriptor, xstrdup(path)));
	return descriptor >= 0;
}

/* Each is watched before it is listed, so that no child falls between the two. */
static void explore(struct scout *scout, const char *path, bool is_new)
{
	CLEANUP(strings_deinit) struct strings paths = {};

	vector_push(&paths, xstrdup(path));
	for (size_t i = 0; i < paths.count; i++) {
		if (is_new)
			greet(scout, paths.items[i]);
		if (watch(scout, paths.items[i]))
			cgroup_tree_children(scout->tree, paths.items[i], &paths);
	}
}

/* The watch on a cgroup outlives its removal. */
static void unwatch(struct scout *scout, const char *path)
{
	map_for_each(slot, &scout->watched) {
		if (strcmp(slot->value, path) != 0)
			continue;
		inotify_rm_watch(scout->inotify, (int)slot->key);
		free(map_remove(&scout->watched, slot->key));
		return;
	}
}

static void take_event(struct scout *scout, const struct inotify_event *event)
{
	const char *parent = map_get(&scout->watched, event->wd);
	AUTO_FREE char *path = NULL;

	if (!parent || !(event->mask & IN_ISDIR) || !event->len)
		return;
	path = xasprintf("%s/%s", parent[1] ? parent : "", event->name);
	if (event->mask & IN_CREATE)
		explore(scout, path, true);
	else
		unwatch(scout, path);
}

static void take_events(struct scout *scout)
{
	char events[8192] __attribute__((aligned(__alignof__(struct inotify_event))));
	ssize_t size = read(scout->inotify, events, sizeof(events));

	for (ssize_t offset = 0; offset < size;) {
		const struct inotify_event *event = (const void *)(events + offset);

		take_event(scout, event);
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
static bool is_isolated(const struct scout *scout, const char *pid)
{
	AUTO_FREE char *pids = xasprintf("/proc/%s/ns/pid", pid);
	AUTO_FREE char *mounts = xasprintf("/proc/%s/ns/mnt", pid);
	AUTO_FREE char *root = xasprintf("/proc/%s/root", pid);

	return differs(pids, "/proc/self/ns/pid") ||
	       (differs(mounts, "/proc/self/ns/mnt") &&
		differs(root, *scout->state_root ? scout->state_root : "/"));
}

/* A login session is no container for having a browser's sandbox in it, so all tasks must agree. */
static bool looks_like_container(const struct scout *scout, const struct scout_question *question)
{
	AUTO_FREE char *directory = cgroup_tree_directory(scout->tree, question->path);
	AUTO_FREE char *pids = directory ? file_read_text("%s/cgroup.procs", directory) :
					   xasprintf("%u", question->pid);
	char *rest = pids;

	if (!pids || !strcmp(question->path, "/"))
		return false;
	for (int i = 0; i < TASKS_TO_COMPARE && rest; i++)
		if (!is_isolated(scout, strsep(&rest, "\n")))
			return false;
	return true;
}

/* Returns false when the collector has gone. */
static bool answer(struct scout *scout)
{
	struct scout_question question = {};
	struct scout_report message = { .is_answer = true };
	struct container *container = &message.container;

	if (recv(scout->channel, &question, sizeof(question) - 1, 0) <= 0)
		return false;
	message.cgroup = question.cgroup;
	/* Some of a container's files outlast others, so a fresh look may find less. */
	if (!look_up(scout, question.path, container) || !*container->image)
		recall(scout, question.path, container);
	if (!*container->id && question.cgroup && looks_like_container(scout, &question))
		container_set(container->runtime, RUNTIME_UNKNOWN);
	report(scout, &message, question.path);
	return true;
}

void scout_serve(int channel, const struct cgroup_tree *tree, const char *state_root)
{
	struct scout scout = {
		.tree = tree,
		.state_root = state_root,
		.channel = channel,
		.root = open(*state_root ? state_root : "/", O_PATH | O_DIRECTORY),
		.inotify = inotify_init1(IN_NONBLOCK),
		.sightings = xcalloc(REMEMBERED, sizeof(*scout.sightings)),
	};
	struct pollfd sources[] = { { scout.inotify, POLLIN, 0 }, { channel, POLLIN, 0 } };

	explore(&scout, tree->mount_path ?: "/", false);
	do {
		poll(sources, ARRAY_SIZE(sources), -1);
		if (sources[0].revents)
			take_events(&scout);
	} while (!sources[1].revents || answer(&scout));
	for (size_t i = 0; i < REMEMBERED; i++)
		free(scout.sightings[i].path);
	free(scout.sightings);
	map_free_values(&scout.watched);
}
