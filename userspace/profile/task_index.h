/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a profile keeps of its tasks, to tie samples to them. A task is stored when it has ended, and
 * so after its samples. Only those that have a sample are kept.
 */
#ifndef PROFILE_TASK_INDEX_H
#define PROFILE_TASK_INDEX_H

#include "base/error.h"
#include "base/map.h"
#include "profile/span.h"

struct profile;
struct profile_task;

/* A zeroed index is empty. */
struct profile_task_index {
	bool any; /* the result has tasks */
	bool has_pauses;
	bool built;
	bool incomplete;
	uint64_t lost; /* while they were collected */
	struct map pausers; /* by pid, spans that have only pauses */
	struct map threads; /* by pid and tid, their samples and tasks */
	size_t held; /* samples and tasks */
};

void profile_task_index_deinit(struct profile_task_index *index);

/* Once @profile is surveyed: finds when its programs had paused their own collection. */
MUST_CHECK struct error *profile_find_task_pauses(struct profile *profile);

/* Whether the process was paused for all of @range, which may be a moment. */
bool profile_task_is_paused(const struct profile_task_index *index, uint32_t pid,
			    struct profile_range range);

#endif
