/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether this process is in the host's namespaces, or in a container's. */
#ifndef PROCFS_NAMESPACE_H
#define PROCFS_NAMESPACE_H

#include <stdbool.h>

#define NAMESPACE_INIT_ROOT "/proc/1/root"

enum namespace_kind {
	NAMESPACE_CGROUP,
	NAMESPACE_PID,
	NAMESPACE_USER,
};

enum namespace_place {
	NAMESPACE_UNKNOWN, /* /proc does not tell */
	NAMESPACE_INITIAL,
	NAMESPACE_NESTED,
};

/* As the /proc below the directory @root tells, which is "" for this process's own. */
enum namespace_place namespace_find(const char *root, enum namespace_kind kind);

/*
 * Whether its root directory is that of the host's first process. A mount namespace would not tell,
 * since services have their own too. Finding out takes the host's pids and CAP_SYS_PTRACE.
 */
enum namespace_place namespace_find_root(void);

/* Whether it is known not to be in the initial namespace. */
bool namespace_is_nested(enum namespace_kind kind);

#endif
