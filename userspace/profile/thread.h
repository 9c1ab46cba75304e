/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Threads, and the pass over a result that knows them. Each segment of a result defines its threads
 * anew, and its samples, switches and spans refer to them by number.
 */
#ifndef PROFILE_THREAD_H
#define PROFILE_THREAD_H

#include "profile/container.h"
#include "result/reader.h"

struct profile;

/* Texts are interned. */
struct profile_thread {
	uint32_t pid;
	uint32_t tid;
	uint32_t inner_pid; /* in its own pid namespace; 0 if unknown */
	uint32_t inner_tid;
	struct profile_container *container;
	const char *process_name;
	const char *thread_name;
	bool idle;
};

/* One pass over a result. It is the first member of its user's state. Set the profile. */
struct profile_pass {
	struct profile *profile;
	struct result_outcome outcome;
	struct map threads; /* of the current segment, by number */
	void (*end_segment)(void *context);
};

/*
 * Like result_read(), with @pass as the context of @visitor, which has no callback for threads. Its
 * callback for segments is also called after the last, to free what it holds.
 */
MUST_CHECK struct error *profile_pass_run(struct profile_pass *pass, struct result_visitor visitor);

/* NULL for a thread that was not defined. It lasts until the next definition or segment. */
static inline const struct profile_thread *profile_pass_thread(const struct profile_pass *pass,
							       uint32_t number)
{
	return map_get(&pass->threads, number);
}

/* Stands in for the threads whose definition was lost. */
struct profile_thread profile_thread_lost(struct profile *profile);

#endif
