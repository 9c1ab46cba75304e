// SPDX-License-Identifier: GPL-2.0-only
#include "cgroup/tree.h"

#include <dirent.h>
#include <glob.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "cgroup/layout.h"
#include "procfs/namespace.h"

#define USUAL_MOUNT "/sys/fs/cgroup"

const char *cgroup_host_root(void)
{
	return namespace_find_root() == NAMESPACE_NESTED ? NAMESPACE_INIT_ROOT : "";
}

static bool lists_controller(const struct cgroup_tree *tree, const char *list)
{
	AUTO_FREE char *wanted = xasprintf(",%s,", tree->controller);
	AUTO_FREE char *padded = xasprintf(",%s,", list);

	return strstr(padded, wanted);
}

/* Of the lines NUMBER:CONTROLLERS:PATH, the controller's own, or else the unified one. */
static char *read_membership(const struct cgroup_tree *tree, const char *task, bool *version_1)
{
	AUTO_FREE char *text = file_read_text("%s/proc/%s/cgroup", tree->root, task);
	const char *unified = NULL;

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		const char *number = strsep(&line, ":"), *controllers = strsep(&line, ":");

		*version_1 = line && lists_controller(tree, controllers);
		if (*version_1)
			return xstrdup(line);
		if (line && !strcmp(number, "0"))
			unified = line;
	}
	return unified ? xstrdup(unified) : NULL;
}

/* The kernel writes a space, a tab, a newline and a backslash as three octal digits. */
static char *unescape(char *text)
{
	char *out = text;

	for (const char *in = text; *in; in++) {
		if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
			*out++ = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
			in += 3;
		} else {
			*out++ = *in;
		}
	}
	*out = 0;
	return text;
}

/* How many levels above the namespace's root a mount starts; negative if below or beside it. */
static int height_of(const char *path)
{
	int height = 0;

	for (; cgroup_path_below(path, "/.."); path += strlen("/.."))
		height++;
	return cgroup_path_depth(path) ? -(int)cgroup_path_depth(path) : height;
}

static bool is_hierarchy(const struct cgroup_tree *tree, const struct strings *fields)
{
	const char *type = fields->items[fields->count - 3];

	if (!tree->version_1)
		return !strcmp(type, "cgroup2");
	return !strcmp(type, "cgroup") && lists_controller(tree, fields->items[fields->count - 1]);
}

static void consider_mount(struct cgroup_tree *tree, const char *root, const char *line)
{
	CLEANUP(strings_deinit) struct strings fields = {};
	AUTO_FREE char *mount = NULL;
	const char *path;

	text_split(line, " ", &fields);
	if (fields.count < 10 || !is_hierarchy(tree, &fields))
		return;
	path = unescape(fields.items[3]);
	mount = xasprintf("%s%s", root, unescape(fields.items[4]));
	if ((tree->mount && height_of(path) <= height_of(tree->mount_path)) || access(mount, F_OK))
		return;
	free(tree->mount);
	free(tree->mount_path);
	tree->mount = steal(mount);
	tree->mount_path = xstrdup(path);
}

/* Keeps the mount that shows the most. */
static void consider_mounts(struct cgroup_tree *tree, const char *task, const char *root)
{
	AUTO_FREE char *text = file_read_text("%s/proc/%s/mountinfo", tree->root, task);

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		if (strstr(line, " - cgroup"))
			consider_mount(tree, root, line);
}

static bool holds_this_process(const char *directory, const char *own_path)
{
	AUTO_FREE char *pids = file_read_text("%s%s/cgroup.procs", directory, own_path);

	for (char *rest = pids, *line; (line = strsep(&rest, "\n"));)
		if (strtol(line, NULL, 10) == getpid())
			return true;
	return false;
}

/* A mount from outside the namespace tells only how deep that lies, so look for this process. */
static void find_namespace(struct cgroup_tree *tree, const char *own_path)
{
	CLEANUP(buffer_deinit) struct buffer pattern = {};
	glob_t found = {};

	buffer_append_text(&pattern, tree->mount);
	for (int level = height_of(tree->mount_path); level; level--)
		buffer_append_text(&pattern, "/*");
	glob(buffer_text(&pattern), GLOB_ONLYDIR | GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && tree->is_relative; i++) {
		if (!holds_this_process(found.gl_pathv[i], own_path))
			continue;
		free(tree->namespace_path);
		tree->namespace_path = xstrdup(found.gl_pathv[i] + strlen(tree->mount));
		tree->mount_path[1] = 0;
		tree->is_relative = false;
	}
	globfree(&found);
}

void cgroup_tree_init(struct cgroup_tree *tree, const char *root)
{
	cgroup_tree_init_for(tree, root, "perf_event");
}

void cgroup_tree_init_for(struct cgroup_tree *tree, const char *root, const char *controller)
{
	AUTO_FREE char *own_path = NULL;

	*tree = (struct cgroup_tree){
		.controller = controller,
		.root = xstrdup(root),
		.namespace_path = xstrdup(""),
		.is_relative = namespace_find(root, NAMESPACE_CGROUP) == NAMESPACE_NESTED,
	};
	own_path = read_membership(tree, "self", &tree->version_1);
	consider_mounts(tree, "self", root);
	if (!*root && *cgroup_host_root())
		consider_mounts(tree, "1", NAMESPACE_INIT_ROOT);
	if (own_path && tree->mount && height_of(tree->mount_path) > 0)
		find_namespace(tree, own_path);
}

void cgroup_tree_deinit(struct cgroup_tree *tree)
{
	free(tree->root);
	free(tree->mount);
	free(tree->mount_path);
	free(tree->namespace_path);
}

static char *join(const char *ancestor, const char *rest)
{
	AUTO_FREE char *joined = xasprintf("%s/%s", ancestor, rest);

	return cgroup_path_normalize(joined);
}

char *cgroup_tree_path_of(const struct cgroup_tree *tree, pid_t tid)
{
	AUTO_FREE char *task = xasprintf("%d", tid);
	bool version_1;
	AUTO_FREE char *path = read_membership(tree, task, &version_1);

	return path ? join(tree->namespace_path, path) : NULL;
}

char *cgroup_tree_directory(const struct cgroup_tree *tree, const char *path)
{
	const char *rest = tree->mount ? cgroup_path_below(path, tree->mount_path) : NULL;

	return rest && !cgroup_path_below(rest, "/..") ? xasprintf("%s%s", tree->mount, rest) :
							 NULL;
}

uint64_t cgroup_tree_id(const struct cgroup_tree *tree, const char *path)
{
	AUTO_FREE char *directory = cgroup_tree_directory(tree, path);
	struct stat status;

	if (!directory || stat(directory, &status) || !S_ISDIR(status.st_mode))
		return 0;
	return status.st_ino;
}

char *cgroup_tree_parse(const struct cgroup_tree *tree, const char *text)
{
	AUTO_FREE char *path = cgroup_path_normalize(text);
	const char *rest = tree->mount ? cgroup_path_below(path, tree->mount) : NULL;

	if (rest)
		return join(tree->mount_path, rest);
	rest = cgroup_path_below(path, USUAL_MOUNT);
	if (!rest)
		return steal(path);
	/* Version 1 has a directory for each controller, and runtimes use one path in all. */
	return cgroup_path_normalize(tree->version_1 && *rest ? strchrnul(rest + 1, '/') : rest);
}

void cgroup_tree_children(const struct cgroup_tree *tree, const char *path, struct strings *paths)
{
	AUTO_FREE char *name = cgroup_tree_directory(tree, path);
	DIR *directory = name ? opendir(name) : NULL;

	if (!directory)
		return;
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
		    strcmp(entry->d_name, "..") != 0)
			vector_push(paths, join(path, entry->d_name));
	closedir(directory);
}

void cgroup_tree_walk(const struct cgroup_tree *tree, const char *path, size_t limit,
		      struct strings *paths)
{
	size_t next = paths->count;

	vector_push(paths, xstrdup(path));
	for (; next < paths->count && paths->count < limit; next++)
		if (!cgroup_layout_of(paths->items[next]).container_length)
			cgroup_tree_children(tree, paths->items[next], paths);
	while (paths->count > limit)
		free(paths->items[--paths->count]);
}

char *cgroup_tree_read(const struct cgroup_tree *tree, const char *path, const char *name)
{
	AUTO_FREE char *directory = cgroup_tree_directory(tree, path);

	return directory ? file_read_text("%s/%s", directory, name) : NULL;
}

uint64_t cgroup_number(const char *text)
{
	return text && *text != '-' ? strtoull(text, NULL, 10) : 0;
}

uint64_t cgroup_field(const char *text, const char *key)
{
	for (const char *line = text; line; line = strchr(line, '\n')) {
		line += *line == '\n';
		if (text_starts_with(line, key) && line[strlen(key)] == ' ')
			return cgroup_number(line + strlen(key));
	}
	return 0;
}
