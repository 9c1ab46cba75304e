// SPDX-License-Identifier: GPL-2.0-only
#include "schedule/schedule.h"

#include <inttypes.h>

#include "schedule/tracker.h"

struct replay {
	struct profile_pass pass;
	struct profile_query *query;
	const struct profile_schedule_visitor *visitor;
	void *context;
	struct profile_stacks stacks;
	struct map sites_by_stack;
	struct profile_sites sites;
	struct profile_tracker tracker;
	uint64_t time; /* since the start of the result */
	size_t next_pause;
	bool blind; /* from a loss until the next switch */
};

static void clear_stacks(void *context)
{
	struct replay *replay = context;

	profile_stacks_clear(&replay->stacks);
	map_deinit(&replay->sites_by_stack);
}

static void define_stack(void *context, uint32_t number, const struct result_stack *stack)
{
	struct replay *replay = context;

	if (replay->visitor->wants_stacks)
		profile_stacks_define(&replay->stacks, number, stack);
}

static const char *name_object(struct replay *replay, const struct profile_stretch *stretch)
{
	char text[32];

	if (!stretch->object)
		return NULL;
	if (stretch->cause == RESULT_WAIT_FUTEX)
		snprintf(text, sizeof(text), "0x%" PRIx64, stretch->object);
	else
		snprintf(text, sizeof(text), "fd %" PRIu64, stretch->object - 1);
	return names_intern(&replay->pass.profile->names, text);
}

static void pass_wait(void *context, const struct profile_stretch *stretch)
{
	struct replay *replay = context;
	struct profile_wait wait = { stretch->cause, NULL, stretch->site->text, stretch->waker };
	struct profile_sample sample = { .time = stretch->begin,
					 .weight = stretch->length,
					 .thread = &stretch->thread,
					 .stack = stretch->site->stack,
					 .wait = &wait };

	if (!replay->visitor->waited)
		return;
	wait.object = name_object(replay, stretch);
	if (profile_filter_passes(&replay->query->filter, &replay->pass.profile->code, &sample))
		replay->visitor->waited(replay->context, &sample);
}

static void pass_run(void *context, const struct profile_thread *thread, bool starts)
{
	struct replay *replay = context;
	struct profile_sample sample = { .thread = thread, .stack = replay->sites.none->stack };

	if (replay->visitor->ran &&
	    profile_filter_passes(&replay->query->filter, &replay->pass.profile->code, &sample))
		replay->visitor->ran(replay->context, thread, starts, replay->tracker.now);
}

static void observe_until(struct replay *replay, uint64_t time)
{
	struct profile_range part = profile_range_overlap(
		(struct profile_range){ replay->time, time }, replay->query->range);

	if (!replay->blind && part.end > part.begin) {
		replay->tracker.now += part.end - part.begin;
		replay->tracker.time = part.end;
	}
	replay->time = MAX(replay->time, time);
}

/*
 * Returns whether a switch at @time counts. Sampling stops a little after a pause begins, and starts
 * a little before it ends: a switch in its first half has no sequel, and one in its second half has.
 */
static bool advance(struct replay *replay, uint64_t time)
{
	const struct profile_extent *extent = &replay->pass.profile->extent;

	for (; replay->next_pause < extent->pauses.count; replay->next_pause++) {
		struct profile_range pause = extent->pauses.items[replay->next_pause];

		if (time <= pause.begin)
			break;
		observe_until(replay, pause.begin);
		replay->query->schedule.paused |= replay->tracker.open.count && pause.begin;
		profile_tracker_cut(&replay->tracker, replay->blind);
		if (time - pause.begin < (pause.end - pause.begin) / 2)
			return false;
		replay->time = pause.end;
	}
	observe_until(replay, time);
	return true;
}

static struct profile_site *find_site(struct replay *replay, uint32_t number, uint64_t time)
{
	struct profile_stack *stack;

	if (!replay->visitor->wants_stacks || number == RESULT_NO_STACK)
		return replay->sites.none;
	if (number == RESULT_LATE_STACK)
		return NULL;
	stack = profile_stacks_get(&replay->stacks, number);
	if (!stack)
		return replay->sites.none;
	stack = profile_stacks_date(&replay->stacks, stack, time);
	return map_get_or_put(&replay->sites_by_stack, stack->serial,
			      profile_sites_find(&replay->sites, stack));
}

static struct profile_waker find_waker(const struct replay *replay, uint32_t number)
{
	const struct profile_thread *thread;

	if (number == RESULT_WAKER_INTERRUPT)
		return (struct profile_waker){ "[interrupt]" };
	thread = number == RESULT_WAKER_UNKNOWN ? NULL : profile_pass_thread(&replay->pass, number);
	return thread ? (struct profile_waker){ thread->thread_name, thread->tid } :
			(struct profile_waker){};
}

/* A switch of an undefined thread could have ended any wait, so it is a loss too. */
static void replay_switch(void *context, const struct result_switch *recorded)
{
	struct replay *replay = context;
	struct profile_switch event = { recorded,
					profile_pass_thread(&replay->pass, recorded->thread) };

	if (recorded->kind == RESULT_SWITCH_STACK) {
		if (!event.thread)
			return;
	} else if (recorded->kind == RESULT_SWITCH_GAP || !event.thread) {
		profile_tracker_cut(&replay->tracker, true);
		replay->blind = replay->query->schedule.lossy = true;
		return;
	} else if (advance(replay,
			   profile_extent_offset(&replay->pass.profile->extent, recorded->time))) {
		replay->blind = false;
	} else {
		return;
	}
	event.site = find_site(replay, recorded->stack, recorded->time);
	event.waker = find_waker(replay, recorded->waker);
	event.since = profile_extent_offset(&replay->pass.profile->extent,
					    recorded->time - MIN(recorded->age, recorded->time));
	if (event.thread->tid)
		profile_tracker_add(&replay->tracker, &event);
}

static void start_runner(void *context, const struct profile_thread *thread)
{
	profile_tracker_add(&((struct replay *)context)->tracker,
			    &(struct profile_switch){
				    &(struct result_switch){ .kind = RESULT_SWITCH_IN }, thread });
}

static struct error *run_replay(struct replay *replay)
{
	static const struct result_visitor visitor = { .segment = clear_stacks,
						       .stack = define_stack,
						       .switched = replay_switch };
	struct profile *profile = replay->pass.profile;
	struct error *error = profile_find_running_threads(profile, start_runner, replay);

	error = error ?: profile_pass_run(&replay->pass, visitor);
	advance(replay, profile->extent.length);
	profile_tracker_finish(&replay->tracker);
	replay->query->schedule.observed = replay->tracker.now;
	replay->query->schedule.lossy |= replay->tracker.confused;
	replay->query->schedule.overflowed = replay->sites.overflowed;
	return error;
}

struct error *profile_schedule_replay(struct profile_query *query,
				      const struct profile_schedule_visitor *visitor, void *context)
{
	struct profile *profile = query->profile;
	struct replay replay = { { profile },
				 query,
				 visitor,
				 context,
				 .tracker = { &replay.sites, pass_wait, pass_run, &replay } };
	struct error *error;

	if (!profile->has_switches)
		return error_remedy(
			error_new("the result '%s' holds no context switches",
				  profile->reader.path),
			"record them with -collect locksandwaits, concurrency or threading");
	error = profile_query_begin(query);
	if (error)
		return error;
	query->schedule = (struct profile_schedule){ .replayed = true };
	profile_stacks_init(&replay.stacks, &profile->code, PROFILE_ENDING_LOST);
	profile_sites_init(&replay.sites, query);
	error = run_replay(&replay);
	profile_stacks_deinit(&replay.stacks);
	profile_sites_deinit(&replay.sites);
	return error;
}
