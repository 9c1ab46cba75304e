// SPDX-License-Identifier: GPL-2.0-only
#include "base/scratch.h"

#include <errno.h>
#include <ftw.h>

#define MAX_OPEN_DIRECTORIES 8

struct error *scratch_create(const char *purpose, char **path)
{
	const char *parent = secure_getenv("TMPDIR");

	*path = xasprintf("%s/runsa-%s-XXXXXX", parent && *parent ? parent : P_tmpdir, purpose);
	if (mkdtemp(*path))
		return NULL;
	return error_remedy(error_errno(errno, "cannot make the directory '%s'", *path),
			    "set TMPDIR to a directory that this user can write to");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

struct error *scratch_remove(const char *path)
{
	if (nftw(path, remove_entry, MAX_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT))
		return error_errno(errno, "cannot remove '%s'", path);
	return NULL;
}
