/* SPDX-License-Identifier: GPL-2.0-only */
/* The ITT tasks that a page's timeline shows: all kinds but counters. */
#ifndef VIEWER_TASKS_H
#define VIEWER_TASKS_H

#include "viewer/stacks.h"

struct viewer_task {
	uint64_t time;
	uint64_t length;
	uint32_t thread;
	uint32_t name;
	uint32_t cut; /* it was longer */
	uint32_t arguments; /* the number of their text plus 1, or 0 */
	uint32_t depth;
};

/* Set the first three members, and zero the rest. */
struct viewer_tasks {
	struct viewer_stacks *stacks; /* for their names */
	struct pool *threads;
	size_t limit; /* one more than that is kept, to tell that there are too many */
	struct profile *profile;
	VECTOR(struct viewer_task) list;
};

MUST_CHECK struct error *viewer_tasks_find(struct viewer_tasks *tasks, struct profile_query *query);

/* Appends them to @block, and returns where they are. */
struct viewer_table viewer_tasks_append(const struct viewer_tasks *tasks, struct buffer *block);
void viewer_tasks_deinit(struct viewer_tasks *tasks);

#endif
