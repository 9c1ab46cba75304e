/* SPDX-License-Identifier: GPL-2.0-only */
/* The threads of one segment, which its records refer to by number. */
#ifndef PROFILE_THREAD_H
#define PROFILE_THREAD_H

#include "profile/container.h"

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

/* Zeroed, it is empty. */
struct profile_threads {
	struct map by_number;
};

/* Those beyond any sound count stay undefined. */
void profile_threads_define(struct profile_threads *threads, struct profile *profile,
			    uint32_t number, const struct result_thread *recorded);

/* NULL for one that was not defined. It lasts until the next definition or clearing. */
static inline const struct profile_thread *profile_threads_find(
	const struct profile_threads *threads, uint32_t number)
{
	return map_get(&threads->by_number, number);
}

void profile_threads_clear(struct profile_threads *threads);

/* Stands in for those whose definition was lost. */
struct profile_thread profile_thread_lost(struct profile *profile);

#endif
