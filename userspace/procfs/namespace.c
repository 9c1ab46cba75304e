// SPDX-License-Identifier: GPL-2.0-only
#include "procfs/namespace.h"

#include <sys/stat.h>

#include "base/memory.h"

/* The kernel gives the initial namespaces fixed inode numbers. */
static const struct {
	const char *name;
	ino_t initial;
} kinds[] = {
	[NAMESPACE_CGROUP] = { "cgroup", 0xeffffffb },
	[NAMESPACE_PID] = { "pid", 0xeffffffc },
	[NAMESPACE_USER] = { "user", 0xeffffffd },
};

enum namespace_place namespace_find(const char *root, enum namespace_kind kind)
{
	AUTO_FREE char *path = xasprintf("%s/proc/self/ns/%s", root, kinds[kind].name);
	struct stat status;

	if (stat(path, &status))
		return NAMESPACE_UNKNOWN;
	return status.st_ino == kinds[kind].initial ? NAMESPACE_INITIAL : NAMESPACE_NESTED;
}

enum namespace_place namespace_find_root(void)
{
	struct stat own, init;

	if (namespace_is_nested(NAMESPACE_PID) || stat("/", &own) ||
	    stat(NAMESPACE_INIT_ROOT "/.", &init))
		return NAMESPACE_UNKNOWN;
	return own.st_dev == init.st_dev && own.st_ino == init.st_ino ? NAMESPACE_INITIAL :
									NAMESPACE_NESTED;
}

bool namespace_is_nested(enum namespace_kind kind)
{
	return namespace_find("", kind) == NAMESPACE_NESTED;
}
