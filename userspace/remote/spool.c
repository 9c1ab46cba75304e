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

struct error *spool_init(struct spool *spool, const char *home, const char *id, bool is_new)
{
	AUTO_FREE char *parent = xasprintf("%s/results", home);

	*spool = (struct spool){ .directory = xasprintf("%s/%s", parent, id), .fd = -1 };
	spool->result = xasprintf("%s/" RESULT_NAME, spool->directory);
	if (is_new && ((mkdir(parent, 0700) && errno != EEXIST) || mkdir(spool->directory, 0700)))
		return error_remedy(error_errno(errno, "cannot create '%s'", spool->directory),
				    "give -target-install-dir a directory that can be written");
	spool->fd = open(spool->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (spool->fd >= 0)
		return NULL;
	return error_remedy(error_errno(errno, "the remote host has no collection %s in '%s'", id,
					parent),
			    "check the id and -target-install-dir; a result is removed from the "
			    "remote host once it has arrived");
}

void spool_deinit(struct spool *spool)
{
	cleanup_close(&spool->fd);
	free(steal(spool->directory));
	free(steal(spool->result));
}

/* Some network filesystems have no locks. */
bool spool_claim(const struct spool *spool)
{
	return !flock(spool->fd, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK;
}

/* The first name that is @stem, a dash and more; or NULL. */
static char *find_saved(const struct spool *spool, const char *stem)
{
	struct dirent **entries = NULL;
	int count = scandir(spool->directory, &entries, NULL, versionsort);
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

static char *take_saved(const struct spool *spool)
{
	char *taken = find_saved(spool, TAKEN_NAME);
	AUTO_FREE char *saved = taken ? NULL : find_saved(spool, RESULT_NAME);

	if (!saved)
		return taken;
	taken = xasprintf(TAKEN_NAME "%s", saved + strlen(RESULT_NAME));
	if (!renameat(spool->fd, saved, spool->fd, taken))
		return taken;
	free(taken);
	/* On a full disk, it goes as it is. */
	return errno == ENOENT ? NULL : steal(saved);
}

char *spool_take(const struct spool *spool, bool has_ended, const char **suffix)
{
	AUTO_FREE char *saved = take_saved(spool);
	char *path = saved ? xasprintf("%s/%s", spool->directory, saved) : NULL;

	*suffix = path ? strchr(strrchr(path, '/'), '-') : "";
	if (path || !has_ended || access(spool->result, F_OK))
		return path;
	return xstrdup(spool->result);
}

void spool_remove_if_empty(const struct spool *spool)
{
	rmdir(spool->directory);
}
