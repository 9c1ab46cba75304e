/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Resolves paths safely where other users or containers control the folders. A path is walked one
 * name at a time and yields a descriptor, so nothing can be swapped after it was checked.
 */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include <errno.h>
#include <sys/stat.h>

#include "base/error.h"

/* Among errno values: see path_is_planted(). */
#define PATH_PLANTED EREMOTE

/* The user and group that ran sudo, if this process is root by it. */
bool path_find_sudoer(uid_t *user, gid_t *group);

/*
 * Whether a stranger may have put what has @status in @folder for this process to find. Strangers
 * are all but root, this user and the one who ran sudo. Root follows none of their links. Otherwise
 * only what they have in another's folder that all may write to counts.
 */
bool path_is_planted(int folder, const struct stat *status);

/*
 * These move the O_PATH descriptor *@folder, which may be AT_FDCWD, along @path, and return 0 or an
 * errno. The first enters all of it. The second stops at the last name, past any links; sets *@name
 * to that, to be freed; and need not find anything there. Only in /proc can that name be a link.
 */
int path_enter(int *folder, const char *path);
int path_approach(int *folder, const char *path, char **name);

/* Like open(), as if the folder @root were the root, and through none of /proc's links. */
int path_open_in_root(int root, const char *path, int flags);

/* Opens what the O_PATH descriptor @found stands for, and does not wait. */
int path_reopen(int found, int access);

/* Likewise for reading, but it returns -1 unless that is a regular file. */
int path_reopen_regular(int found);

/* Whether @fd is in /proc, whose magic links lead to files that their text does not name. */
bool path_is_in_proc(int fd);

/* The error to report for PATH_PLANTED. */
ERROR_MAKER struct error *path_refusal(const char *path);

#endif
