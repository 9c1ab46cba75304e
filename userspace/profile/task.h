/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What instrumented programs told of through ITT: tasks, frames, counters and the like, all of which
 * are called tasks here. profile->tasks.any says whether a result has some.
 */
#ifndef PROFILE_TASK_H
#define PROFILE_TASK_H

#include "profile/query.h"

/* Texts are interned. */
struct profile_task {
	const struct profile_thread *thread; /* that began it */
	const char *name;
	const char *domain; /* or "" */
	enum result_track_kind kind;
	uint64_t begin; /* since the start of the result */
	uint64_t end; /* of a marker or a counter's change, the same */
	bool cut_begin; /* it began before that */
	bool cut_end; /* it ended after that, or never */
	uint32_t depth; /* of a nested task: how many are around it */
	double value; /* of a counter */
	size_t argument_count;
	const struct result_argument *arguments; /* these last only for a visitor's call */
	const struct profile_task *outer; /* only from profile_task_of(): the one around it */
};

/* A task and its thread last only for the call; what they point to lasts with the profile. */
typedef void profile_task_visitor(void *context, const struct profile_task *task);

static inline enum result_shape profile_task_shape(enum result_track_kind kind)
{
	return result_track_kinds[kind].shape;
}

/* Its arguments in words, such as "generation: 2, cause: allocation"; or "". The text is interned. */
NEVER_NULL const char *profile_task_arguments(struct profile *profile,
					      const struct profile_task *task);

/*
 * Visits the tasks that pass the query's filter, cut to its range. Conditions count only if on
 * COLUMNS_OF_TASKS. Tasks come roughly in the order of their ends, so an inner one before its outer.
 * No pause is among them, and nothing that lies within one.
 */
MUST_CHECK struct error *profile_tasks_replay(struct profile_query *query,
					      profile_task_visitor *visit, void *context);

/* Visits all that the result has, pauses too. */
MUST_CHECK struct error *profile_tasks_read(struct profile *profile, profile_task_visitor *visit,
					    void *context);

/*
 * The innermost nested task that @sample's thread was in, or else the overlapped one that it began
 * last; or NULL. It has no thread, and lasts with the profile. The first call reads the result.
 */
const struct profile_task *profile_task_of(const struct profile_sample *sample);

#endif
