/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a profile keeps of its track events, to find the ITT task that each sample fell in. A task is
 * stored when it has ended, and so after its samples. Only tasks that have a sample are kept.
 */
#ifndef PROFILE_TRACK_INDEX_H
#define PROFILE_TRACK_INDEX_H

#include "base/error.h"
#include "base/map.h"
#include "profile/extent.h"

struct profile;
struct profile_track_event;

/* A zeroed index is empty. */
struct profile_track_index {
	bool any; /* the result has track events to show */
	bool has_pauses;
	bool built;
	bool incomplete;
	uint64_t lost; /* while they were collected */
	struct map pausers; /* by pid, a struct profile_extent with its pauses */
	struct map threads; /* by pid and tid, their samples and tasks */
	size_t held; /* samples and tasks */
};

void profile_track_index_deinit(struct profile_track_index *index);

/* Once @profile is surveyed: finds when its programs had paused their own collection. */
MUST_CHECK struct error *profile_track_find_pauses(struct profile *profile);

/* Whether the process was paused for all of @range, which may be a moment. */
bool profile_track_is_paused(const struct profile_track_index *index, uint32_t pid,
			     struct profile_range range);

#endif
