/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The collector's end of the talk with the scout. A scout that hangs or dies is replaced, at the
 * cost of the one answer that it owed first. Only inquiry_wait() blocks.
 */
#ifndef CONTAINER_RESOLVER_H
#define CONTAINER_RESOLVER_H

#include "base/helper.h"
#include "container/resolver_worker.h"

struct open_question {
	uint64_t cgroup;
	uint32_t pid;
	char *path;
};

struct inquiry {
	const struct cgroup_tree *tree;
	const char *state_root;
	pid_t scout;
	struct lingering lingering;
	int channel; /* or -1 */
	unsigned int failures;
	VECTOR(struct open_question) questions; /* oldest first */
	size_t sent; /* how many of them this scout has */
	uint64_t last_heard;
};

/* @tree and @state_root must outlive it. */
void inquiry_init(struct inquiry *inquiry, const struct cgroup_tree *tree, const char *state_root);
void inquiry_deinit(struct inquiry *inquiry);

/* Returns false if too many questions are open, and this one was dropped. */
bool inquiry_ask(struct inquiry *inquiry, uint64_t cgroup, uint32_t pid, const char *path);

/* Takes the next report, if any. A question that was given up is answered from its path alone. */
bool inquiry_poll(struct inquiry *inquiry, struct scout_report *report);

/* Waits a moment for a report. False if no question is open, or @deadline has passed. */
bool inquiry_wait(struct inquiry *inquiry, uint64_t deadline);

#endif
