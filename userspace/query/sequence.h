/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lists the samples of a query in order of time, each with its named stack, for the exports and the
 * viewer. Threads, frames and calls are kept once and referred to by number, so a sample costs 40
 * bytes.
 */
#ifndef QUERY_SEQUENCE_H
#define QUERY_SEQUENCE_H

#include "query/call_tree.h"

#define PROFILE_MAX_STEPS (1 << 26)
#define PROFILE_MAX_CALLS (1 << 25)

/* A sample; or, if they were merged, all with one thread, stack and event. */
struct profile_step {
	uint64_t time; /* since the start of the result */
	uint64_t weight;
	uint64_t events; /* see struct profile_sample */
	uint32_t thread;
	uint32_t call; /* the innermost; never 0 */
	uint32_t samples; /* 0 if it stands for CPU time that no sample covers */
	uint16_t cpu;
	uint16_t event;
};

/* Set the flags, and zero the rest. */
struct profile_sequence {
	bool all_events; /* otherwise only the lead event's samples */
	bool merged; /* time and CPU are then those of the first sample stored */
	bool by_function; /* frames have no file, line or offset, so there are far fewer */
	bool without_inlined; /* with by_function: no DWARF is read, so nothing shows as inlined */
	/* Waits in place of samples: from their times on, in nanoseconds, and ending in "[cause]". */
	bool waits;

	struct profile_query *query;
	DICT(struct profile_step) steps;
	DICT(struct profile_thread) threads; /* a change of name or container makes another */
	struct pool frames; /* of struct profile_place */
	struct call_tree calls;
};

/*
 * Replays @query. A condition on a function is about any frame of a stack. A stack that is not
 * whole starts with a label that says why.
 */
MUST_CHECK struct error *profile_sequence_build(struct profile_sequence *sequence,
						struct profile_query *query);
void profile_sequence_deinit(struct profile_sequence *sequence);

/* The number of @thread, which is added if it has no samples. */
uint32_t profile_sequence_thread(struct profile_sequence *sequence,
				 const struct profile_thread *thread);

/* Puts the steps in order of @ranks[thread], and of time within each rank. */
void profile_sequence_sort(struct profile_sequence *sequence, const uint32_t *ranks);

static inline const struct profile_place *profile_sequence_frame(
	const struct profile_sequence *sequence, uint32_t frame)
{
	return pool_key(&sequence->frames, frame);
}

static inline const struct profile_call *profile_sequence_call(
	const struct profile_sequence *sequence, uint32_t call)
{
	return &call_tree_calls(&sequence->calls)[call];
}

/* The frame of the call numbered @call. */
static inline const struct profile_place *profile_sequence_place(
	const struct profile_sequence *sequence, uint32_t call)
{
	return profile_sequence_frame(sequence, profile_sequence_call(sequence, call)->frame);
}

/* The label of a broken stack or of a wait's cause, which is only a name and lies in no module. */
static inline bool profile_place_is_label(const struct profile_place *place)
{
	return !*place->function->module->name;
}

/* Each call of the stack that ends in the call numbered @innermost, from there outwards. */
#define profile_sequence_for_each_call(call, sequence, innermost)                          \
	for (const struct profile_call *call = profile_sequence_call(sequence, innermost); \
	     call != profile_sequence_call(sequence, 0);                                   \
	     call = profile_sequence_call(sequence, call->caller))

#endif
