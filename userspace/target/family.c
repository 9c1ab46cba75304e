// SPDX-License-Identifier: GPL-2.0-only
#include "target/family.h"

#include <errno.h>
#include <signal.h>

#include "base/file.h"

/* Each look finds only processes born during the last. A busy server always has some. */
#define MAX_LOOKS 4
#define STAT_PARENT 4

struct outsider {
	uint32_t pid;
	uint32_t parent;
};

struct search {
	struct map seen;
	VECTOR(struct outsider) outsiders;
};

void family_init(struct family *family, const pid_t *pids, size_t count, bool follows_children)
{
	*family = (struct family){ count ? xcalloc(FAMILY_PID_LIMIT / 64, sizeof(uint64_t)) : NULL,
				   follows_children };
	for (size_t i = 0; i < count; i++)
		family_set(family, pids[i], true);
}

void family_deinit(struct family *family)
{
	free(steal(family->members));
	map_deinit(&family->dead);
}

void family_set(struct family *family, uint32_t pid, bool is_member)
{
	map_remove(&family->dead, pid);
	if (!family->members || !pid || pid >= FAMILY_PID_LIMIT ||
	    family_has(family, pid) == is_member)
		return;
	family->members[pid / 64] ^= UINT64_C(1) << pid % 64;
	family->highest = MAX(family->highest, pid);
}

struct proc_ids family_list(const struct family *family)
{
	struct proc_ids pids = {};

	for (uint32_t word = 0; family->members && word <= family->highest / 64; word++)
		for (uint64_t bits = family->members[word]; bits; bits &= bits - 1)
			vector_push(&pids, word * 64 + __builtin_ctzll(bits));
	return pids;
}

void family_notice_fork(struct family *family, uint32_t parent, uint32_t child)
{
	family_set(family, child, family->follows_children && family_has(family, parent));
}

void family_sweep(struct family *family)
{
	AUTO_FREE struct proc_ids pids = family_list(family);

	vector_for_each(pid, &pids) {
		if (map_get(&family->dead, *pid))
			family_set(family, *pid, false);
		else if (kill((pid_t)*pid, 0) && errno == ESRCH)
			map_put(&family->dead, *pid, family);
	}
}

static void list_new_outsiders(const struct family *family, struct search *search)
{
	AUTO_FREE struct proc_ids pids = proc_processes();

	vector_for_each(pid, &pids) {
		AUTO_FREE char *stat = NULL;
		const char *parent;

		if (family_has(family, *pid) || map_put(&search->seen, *pid, search))
			continue;
		stat = file_read_text("/proc/%u/stat", *pid);
		parent = proc_stat_field(stat, STAT_PARENT);
		if (parent)
			vector_push(&search->outsiders,
				    (struct outsider){ *pid, strtoul(parent, NULL, 10) });
	}
}

/* Returns whether there were any. Once pids have wrapped, a child may come before its parent. */
static bool add_children(struct family *family, const struct search *search,
			 void (*added)(void *context, uint32_t pid), void *context)
{
	bool any = false;

	vector_for_each(process, &search->outsiders) {
		if (family_has(family, process->pid) || !family_has(family, process->parent))
			continue;
		family_set(family, process->pid, true);
		added(context, process->pid);
		any = true;
	}
	return any;
}

void family_find_descendants(struct family *family, void (*added)(void *context, uint32_t pid),
			     void *context)
{
	struct search search = {};
	bool has_grown = family->members && family->follows_children;

	map_put(&search.seen, getpid(), &search);
	for (int look = 0; look < MAX_LOOKS && has_grown; look++) {
		list_new_outsiders(family, &search);
		for (has_grown = false; add_children(family, &search, added, context);)
			has_grown = true;
	}
	map_deinit(&search.seen);
	vector_deinit(&search.outsiders);
}
