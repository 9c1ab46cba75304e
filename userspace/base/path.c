// SPDX-License-Identifier: GPL-2.0-only
#include "base/path.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/syscall.h>

#include "base/text.h"

#define LOOKUP_ATTEMPTS 8
#define MAX_LINKS 40 /* as in the kernel */
#define LOOK (O_PATH | O_CLOEXEC)

struct walk {
	int *folder;
	char *text;
	const char *rest; /* of that */
	int link_count;
};

bool path_find_sudoer(uid_t *user, gid_t *group)
{
	const char *user_text = getenv("SUDO_UID"), *group_text = getenv("SUDO_GID");
	uint64_t uid, gid;

	if (geteuid() || !user_text || !group_text || !text_to_number(user_text, &uid) ||
	    !text_to_number(group_text, &gid) || uid >= UINT32_MAX || gid >= UINT32_MAX)
		return false;
	*user = uid;
	*group = gid;
	return true;
}

static bool is_stranger(uid_t user)
{
	uid_t sudoer;
	gid_t group;

	return user && user != geteuid() && !(path_find_sudoer(&sudoer, &group) && user == sudoer);
}

bool path_is_planted(int folder, const struct stat *status)
{
	struct stat around;

	if (!is_stranger(status->st_uid))
		return false;
	return (S_ISLNK(status->st_mode) && !geteuid()) ||
	       fstatat(folder, "", &around, AT_EMPTY_PATH) ||
	       (around.st_mode & S_IWOTH && around.st_uid != status->st_uid);
}

static int move_to(struct walk *walk, int fd)
{
	if (fd < 0)
		return errno;
	cleanup_close(walk->folder);
	*walk->folder = fd;
	return 0;
}

bool path_is_in_proc(int fd)
{
	struct statfs filesystem;

	return !fstatfs(fd, &filesystem) && filesystem.f_type == PROC_SUPER_MAGIC;
}

static int go_on_with(struct walk *walk, char *text)
{
	free(walk->text);
	walk->rest = walk->text = text;
	return *text == '/' ? move_to(walk, open("/", LOOK)) : 0;
}

static int follow(struct walk *walk, int link, const struct stat *status)
{
	char target[PATH_MAX] = "";

	if (path_is_planted(*walk->folder, status))
		return PATH_PLANTED;
	if (++walk->link_count > MAX_LINKS)
		return ELOOP;
	if (readlinkat(link, "", target, sizeof(target) - 1) < 0)
		return errno;
	return go_on_with(walk, xasprintf("%s%s", target, walk->rest));
}

/* Sets *@last instead, if this name ends the path. */
static int step(struct walk *walk, const char *name, char **last)
{
	AUTO_CLOSE int node = openat(*walk->folder, name, LOOK | O_NOFOLLOW);
	struct stat status = {};

	if (node < 0 ? errno != ENOENT : fstat(node, &status))
		return errno;
	if (S_ISLNK(status.st_mode) && !path_is_in_proc(node))
		return follow(walk, node, &status);
	if (!*walk->rest) {
		*last = xstrdup(name);
		return 0;
	}
	return move_to(walk,
		       openat(*walk->folder, name,
			      LOOK | O_DIRECTORY | (S_ISLNK(status.st_mode) ? 0 : O_NOFOLLOW)));
}

// NOLINTNEXTLINE(readability-non-const-parameter)
int path_approach(int *folder, const char *path, char **name)
{
	struct walk walk = { folder };
	int code = *path ? go_on_with(&walk, xstrdup(path)) : ENOENT;

	for (*name = NULL; !code && !*name;) {
		const char *start = walk.rest + strspn(walk.rest, "/");
		AUTO_FREE char *part = xstrndup(start, strcspn(start, "/"));

		walk.rest = start + strlen(part);
		code = step(&walk, *part ? part : ".", name);
	}
	free(walk.text);
	return code;
}

int path_enter(int *folder, const char *path)
{
	AUTO_FREE char *inside = xasprintf("%s/", *path ? path : ".");
	AUTO_FREE char *dot = NULL;

	return path_approach(folder, inside, &dot);
}

struct error *path_refusal(const char *path)
{
	return error_remedy(
		error_new("'%s' leads to a link or a file that another user has put there", path),
		"write elsewhere; or, if you trust the link, give the path that it leads to");
}

/* A rename or a mount anywhere makes the kernel doubt a path with "..". */
int path_open_in_root(int root, const char *path, int flags)
{
	struct open_how how = { .flags = flags | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
	long fd = -1;

	for (int attempt = 0; attempt < LOOKUP_ATTEMPTS; attempt++) {
		fd = syscall(SYS_openat2, root, path, &how, sizeof(how));
		if (fd >= 0 || errno != EAGAIN)
			break;
	}
	return (int)fd;
}

int path_reopen(int found, int access)
{
	AUTO_FREE char *link = xasprintf("/proc/self/fd/%d", found);

	return open(link, access | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

int path_reopen_regular(int found)
{
	struct stat status;

	return fstat(found, &status) || !S_ISREG(status.st_mode) ? -1 :
								   path_reopen(found, O_RDONLY);
}
