/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The time that a result covers, with its marks and pauses. Add those, call
 * profile_extent_settle(), and then ask. From then on, times are nanoseconds since its start.
 */
#ifndef PROFILE_EXTENT_H
#define PROFILE_EXTENT_H

#include "base/vector.h"
#include "result/format.h"

#define PROFILE_MAX_MARKS 10000
#define PROFILE_MAX_MARK_LENGTH 4096
#define PROFILE_MAX_PAUSES 1000000

/* From @begin up to, and without, @end. */
struct profile_range {
	uint64_t begin;
	uint64_t end;
};

struct profile_mark {
	uint64_t time;
	char *text;
};

/* A zeroed extent is empty. */
struct profile_extent {
	uint64_t start; /* on the samples' clock */
	uint64_t start_date; /* nanoseconds since 1970, or 0 */
	uint64_t length;
	VECTOR(struct profile_mark) marks; /* in order */
	VECTOR(struct profile_range) pauses; /* in order, and apart */
	bool overflowed; /* there were more marks or pauses than are kept */
};

void profile_extent_deinit(struct profile_extent *extent);

/* These take times on the samples' clock, in any order. @last is the latest in counts or samples. */
void profile_extent_add_mark(struct profile_extent *extent, uint64_t time, const char *text);
void profile_extent_add_pause(struct profile_extent *extent, uint64_t begin, uint64_t end);
void profile_extent_settle(struct profile_extent *extent, const struct result_run *run,
			   const struct result_window *window, uint64_t last);

/* From the samples' clock to the result's. What came before the start counts as the start. */
static inline uint64_t profile_extent_offset(const struct profile_extent *extent, uint64_t time)
{
	return time > extent->start ? time - extent->start : 0;
}

/* What the two have in common. It is empty, with both ends alike, if that is nothing. */
struct profile_range profile_range_overlap(struct profile_range a, struct profile_range b);

/* Whether @time is in @range. One that reaches the end of the result includes that moment. */
static inline bool profile_extent_includes(const struct profile_extent *extent,
					   struct profile_range range, uint64_t time)
{
	return time >= range.begin && (time < range.end || range.end >= extent->length);
}

/* How much of @range sampling was paused for. */
uint64_t profile_extent_paused(const struct profile_extent *extent, struct profile_range range);

#endif
