/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The container resolver finds out which container a cgroup belongs to. This is the collector's
 * side: a queue of questions for the worker process in resolver_worker.h. If that worker hangs or
 * dies, a new one takes over, and only the oldest question is lost. Only resolver_wait() blocks.
 */
#ifndef CONTAINER_RESOLVER_H
#define CONTAINER_RESOLVER_H

#include "base/worker.h"
#include "container/resolver_worker.h"

struct open_question {
	uint64_t cgroup;
	uint32_t pid;
	char *path;
};

/* Set the first two, which must outlive it, and zero the rest. */
struct resolver {
	const struct cgroup_tree *tree;
	const char *state_root;
	struct worker worker;
	unsigned int failures;
	VECTOR(struct open_question) questions; /* oldest first */
	size_t sent; /* how many of them the running worker has been sent */
};

void resolver_deinit(struct resolver *resolver);

/* Returns false if too many questions are open, and this one was dropped. */
bool resolver_ask(struct resolver *resolver, uint64_t cgroup, uint32_t pid, const char *path);

/* Takes the next report, if any. A question that was given up is answered from its path alone. */
bool resolver_poll(struct resolver *resolver, struct resolver_report *report);

/* Waits a moment for a report. False if no question is open, or @deadline has passed. */
bool resolver_wait(struct resolver *resolver, uint64_t deadline);

#endif
