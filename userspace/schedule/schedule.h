/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Replays the context switches of a result. It turns them into waits, each with a cause and a
 * stack, and into the moments at which threads start and stop running. Only observed time counts:
 * time that lies in the query's range, and in which the collection was not paused and lost no
 * switches.
 */
#ifndef SCHEDULE_SCHEDULE_H
#define SCHEDULE_SCHEDULE_H

#include "profile/query.h"

/* Either callback may be NULL. Each gets only what passes the filter, and only for the call. */
struct profile_schedule_visitor {
	/* A sample with a wait, from its time and as long as its weight. It has no CPU or event. */
	profile_visitor *waited;
	/* In order. @now is the time observed so far. Needs a filter on threads alone. */
	void (*ran)(void *context, const struct profile_thread *thread, bool starts, uint64_t now);
	bool wants_stacks;
};

/* Sets query->schedule. It is an error if the result's analysis records no switches. */
MUST_CHECK struct error *profile_schedule_replay(struct profile_query *query,
						 const struct profile_schedule_visitor *visitor,
						 void *context);

/* Visits the threads that were running when the result began, though no IN says so. */
MUST_CHECK struct error *profile_find_running_threads(
	struct profile *profile, void (*visit)(void *context, const struct profile_thread *thread),
	void *context);

#endif
