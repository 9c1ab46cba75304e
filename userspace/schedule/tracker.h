/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A state machine for each thread, which follows its context switches to find when it ran and what
 * it waited for. Memory grows only with the number of threads. Any sequence of switches is safe:
 * where one makes no sense, time is left out rather than guessed.
 */
#ifndef SCHEDULE_TRACKER_H
#define SCHEDULE_TRACKER_H

#include "profile/profile.h"
#include "schedule/site.h"

#define PROFILE_MAX_TRACKED (1 << 20)
#define PROFILE_MAX_HELD (1 << 18)

/* A switch, with what its numbers stand for. */
struct profile_switch {
	const struct result_switch *recorded;
	const struct profile_thread *thread;
	struct profile_site *site; /* NULL if it is to come later */
	struct profile_waker waker;
	uint64_t since; /* ASLEEP: on the clock of the tracker's @time */
};

/* One stretch of waiting, for one cause. */
struct profile_stretch {
	struct profile_thread thread;
	unsigned int cause;
	uint64_t object;
	uint64_t length;
	struct profile_site *site;
	struct profile_waker waker;
	uint64_t begin; /* on the clock of the tracker's @time */
};

/* Set the first five members, and zero the rest. */
struct profile_tracker {
	const struct profile_sites *sites;
	void (*waited)(void *context, const struct profile_stretch *stretch); /* in no order */
	void (*ran)(void *context, const struct profile_thread *thread, bool starts); /* at @now */
	void *context;
	uint64_t now; /* the caller advances it, by the time that is to count */
	uint64_t time; /* and sets this to the moment of the result that @now has reached */

	struct map threads; /* by tid */
	VECTOR(struct tracked *) open; /* those seen since the last cut */
	uint64_t horizon; /* since when nothing was missed */
	bool after_loss;
	bool confused; /* some switches contradicted each other, or there were too many threads */
	struct map held; /* ended waits whose stacks are still to come */
	VECTOR(uint64_t) held_keys; /* a ring of the latest */
	size_t held_count;
};

/* Takes any kind but a GAP. */
void profile_tracker_add(struct profile_tracker *tracker, const struct profile_switch *event);

/* Ends what is open, and forgets what each thread was doing: at a pause, or after a @loss. */
void profile_tracker_cut(struct profile_tracker *tracker, bool loss);

/* Ends what is open, passes on what was held, and frees everything. */
void profile_tracker_finish(struct profile_tracker *tracker);

/* The rest is for the files that implement the above. @time is that of the wait's OUT. */
void profile_tracker_hold(struct profile_tracker *tracker, uint64_t time,
			  const struct profile_stretch *stretch);
void profile_tracker_release(struct profile_tracker *tracker, uint32_t tid, uint64_t time,
			     struct profile_site *site);
void profile_tracker_release_all(struct profile_tracker *tracker);

#endif
