// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the threads that were already running when the result began, as in a flight recorder's
 * window. No switch IN announces them, so they show only by a sample or an OUT that comes before
 * any IN.
 */
#include "schedule/schedule.h"
#include "schedule/tracker.h"

struct candidate {
	struct profile_thread thread;
	bool switched;
	bool runs;
};

struct search {
	struct profile_pass pass;
	struct map candidates; /* by tid */
	uint64_t horizon; /* later, an IN may have been missed for other reasons */
	uint64_t time;
};

/* Returns NULL if the thread is unknown, or if one of its switches has been seen. */
static struct candidate *find_candidate(struct search *search, uint32_t number)
{
	const struct profile_thread *thread = profile_pass_thread(&search->pass, number);
	struct candidate *candidate = thread ? map_get(&search->candidates, thread->tid) : NULL;

	if (!candidate && thread && thread->tid && search->candidates.count < PROFILE_MAX_TRACKED) {
		candidate = xmemdup(&(struct candidate){ *thread }, sizeof(*candidate));
		map_put(&search->candidates, thread->tid, candidate);
	}
	return candidate && !candidate->switched ? candidate : NULL;
}

/* Where a result is cut short, a thread that had only just begun may have samples and no IN. */
static void see_sample(void *context, const struct result_sample *sample)
{
	struct search *search = context;
	const struct profile_extent *extent = &search->pass.profile->extent;
	uint64_t time = profile_extent_offset(extent, sample->time);
	struct candidate *candidate = find_candidate(search, sample->thread);

	if (candidate)
		candidate->runs |= time < search->horizon && time <= extent->length / 2;
}

static void see_switch(void *context, const struct result_switch *event)
{
	struct search *search = context;
	struct candidate *candidate;

	search->time = MAX(search->time,
			   profile_extent_offset(&search->pass.profile->extent, event->time));
	if (event->kind == RESULT_SWITCH_GAP)
		search->horizon = MIN(search->horizon, search->time);
	if (event->kind != RESULT_SWITCH_IN && event->kind != RESULT_SWITCH_OUT)
		return;
	candidate = find_candidate(search, event->thread);
	if (!candidate)
		return;
	candidate->switched = true;
	candidate->runs = event->kind == RESULT_SWITCH_OUT && search->time < search->horizon;
}

struct error *profile_find_running_threads(struct profile *profile,
					   void (*visit)(void *context,
							 const struct profile_thread *thread),
					   void *context)
{
	static const struct result_visitor visitor = { .sample = see_sample,
						       .switched = see_switch };
	const struct profile_extent *extent = &profile->extent;
	struct search search = { { profile },
				 .horizon = extent->pauses.count ? extent->pauses.items[0].begin :
								   UINT64_MAX };
	struct error *error = profile_pass_run(&search.pass, visitor);

	map_for_each(slot, &search.candidates) {
		const struct candidate *candidate = slot->value;

		if (candidate->runs)
			visit(context, &candidate->thread);
	}
	map_free_values(&search.candidates);
	return error;
}
