// SPDX-License-Identifier: GPL-2.0-only
#include "remote/spool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/text.h"

#define RESULT_NAME "result"
#define TAKEN_NAME "leaving"

struct error *shelf_init(struct shelf *shelf, const char *home, const char *id, bool is_new)
{
	AUTO_FREE char *parent = xasprintf("%s/results", home);

	*shelf = (struct shelf){ .directory = xasprintf("%s/%s", parent, id), .fd = -1 };
	shelf->result = xasprintf("%s/" RESULT_NAME, shelf->directory);
	if (is_new && ((mkdir(parent, 0700) && errno != EEXIST) || mkdir(shelf->directory, 0700)))
		return error_remedy(error_errno(errno, "cannot create '%s'", shelf->directory),
				    "give -target-install-dir a directory that can be written");
	shelf->fd = open(shelf->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (shelf->fd >= 0)
		return NULL;
	return error_remedy(error_errno(errno, "the target has no collection %s in '%s'", id,
					parent),
			    "check the id and -target-install-dir; a result is removed from the "
			    "target once it has arrived");
}

void shelf_deinit(struct shelf *shelf)
{
	cleanup_close(&shelf->fd);
	free(steal(shelf->directory));
	free(steal(shelf->result));
}

/* Some network filesystems have no locks. */
bool shelf_claim(const struct shelf *shelf)
{
	return !flock(shelf->fd, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK;
}

/* The first name that is @stem, a dash and more; or NULL. */
static char *find_saved(const struct shelf *shelf, const char *stem)
{
	struct dirent **entries = NULL;
	int count = scandir(shelf->directory, &entries, NULL, versionsort);
	char *found = NULL;

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (!found && text_starts_with(name, stem) && name[strlen(stem)] == '-')
			found = xstrdup(name);
		free(entries[i]);
	}
	free(entries);
	return found;
}

static char *take_saved(const struct shelf *shelf)
{
	char *taken = find_saved(shelf, TAKEN_NAME);
	AUTO_FREE char *saved = taken ? NULL : find_saved(shelf, RESULT_NAME);

	if (!saved)
		return taken;
	taken = xasprintf(TAKEN_NAME "%s", saved + strlen(RESULT_NAME));
	if (!renameat(shelf->fd, saved, shelf->fd, taken))
		return taken;
	free(taken);
	/* On a full disk, it goes as it is. */
	return errno == ENOENT ? NULL : steal(saved);
}

char *shelf_take(const struct shelf *shelf, bool has_ended, const char **suffix)
{
	AUTO_FREE char *saved = take_saved(shelf);
	char *path = saved ? xasprintf("%s/%s", shelf->directory, saved) : NULL;

	*suffix = path ? strchr(strrchr(path, '/'), '-') : "";
	if (path || !has_ended || access(shelf->result, F_OK))
		return path;
	return xstrdup(shelf->result);
}

void shelf_remove_if_empty(const struct shelf *shelf)
{
	rmdir(shelf->directory);
}
