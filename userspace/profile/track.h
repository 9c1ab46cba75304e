/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The track events of threads and processes: spans, instants and changes of counters, such as
 * those that a program reports through ITT. result/kinds.h lists their kinds, and
 * profile->track.any says whether a result has some.
 */
#ifndef PROFILE_TRACK_H
#define PROFILE_TRACK_H

#include "profile/query.h"

/* Texts are interned. */
struct profile_track_event {
	const struct profile_thread *thread; /* that began it */
	const char *name;
	const char *domain; /* or "" */
	enum result_track_kind kind;
	uint64_t begin; /* since the start of the result */
	uint64_t end; /* the same as begin for an instant or a counter */
	bool cut_begin; /* it really began earlier */
	bool cut_end; /* it really ended later, or never */
	uint32_t depth; /* of a nested span: how many are around it */
	double value; /* of a counter */
	size_t argument_count;
	const struct result_argument *arguments; /* these last only for a visitor's call */
	const struct profile_track_event *outer; /* set only by profile_track_task_of() */
};

/* An event and its thread last only for the call; what they point to lasts with the profile. */
typedef void profile_track_visitor(void *context, const struct profile_track_event *event);

static inline enum result_shape profile_track_shape(enum result_track_kind kind)
{
	return result_track_kinds[kind].shape;
}

/* Its arguments in words, such as "generation: 2, cause: allocation"; or "". The text is interned. */
NEVER_NULL const char *profile_track_arguments(struct profile *profile,
					       const struct profile_track_event *event);

/*
 * Visits the events that pass the query's filter, cut to its range. Conditions count only if on
 * COLUMNS_OF_TASKS. Events come roughly in the order of their ends, so inner before outer.
 * No pause is among them, and nothing that lies within one.
 */
MUST_CHECK struct error *profile_track_replay(struct profile_query *query,
					      profile_track_visitor *visit, void *context);

/* Visits all that the result has, pauses too. */
MUST_CHECK struct error *profile_track_read(struct profile *profile, profile_track_visitor *visit,
					    void *context);

/*
 * The innermost ITT task that @sample's thread was in, or else the overlapped one that it began
 * last; or NULL. It has no thread, and lasts with the profile. The first call reads the result.
 */
const struct profile_track_event *profile_track_task_of(const struct profile_sample *sample);

#endif
