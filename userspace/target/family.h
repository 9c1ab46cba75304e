/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The family is the processes that were named as targets, and their descendants. It is a bitmap of
 * pids, kept up to date from forks.
 */
#ifndef TARGET_FAMILY_H
#define TARGET_FAMILY_H

#include <sys/types.h>

#include "base/map.h"
#include "procfs/proc.h"

#define FAMILY_PID_LIMIT (1U << 22) /* the most that kernel.pid_max can be */

/* Zeroed, it has no members and takes no children. */
struct family {
	uint64_t *members; /* a bit for each pid */
	bool follows_children;
	struct map dead; /* members that the last sweep found gone */
	uint32_t highest; /* that ever was a member */
};

void family_init(struct family *family, const pid_t *pids, size_t count, bool follows_children);
void family_deinit(struct family *family);

static inline bool family_has(const struct family *family, uint32_t pid)
{
	return family->members && pid < FAMILY_PID_LIMIT &&
	       family->members[pid / 64] >> pid % 64 & 1;
}

void family_set(struct family *family, uint32_t pid, bool is_member);

struct proc_ids family_list(const struct family *family);

/* For each new process, a member's or not. */
void family_notice_fork(struct family *family, uint32_t parent, uint32_t child);

/*
 * Between drains: drops the members that have gone, since a stranger may get their pids unseen. Each
 * stays until the next sweep, for its last records.
 */
void family_sweep(struct family *family);

/*
 * Looks in /proc for descendants that are no members yet, and adds them, parents first. From the
 * call of @added on, the caller must tell of that one's forks. This process, which may well
 * descend from a member, is left out with all that it starts.
 */
void family_find_descendants(struct family *family, void (*added)(void *context, uint32_t pid),
			     void *context);

#endif
