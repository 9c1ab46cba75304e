// SPDX-License-Identifier: GPL-2.0-only
#include "schedule/tracker.h"

#include "base/clock.h"

/* A WAKING comes microseconds before the OUT that it ends, unless a virtual CPU is held up. */
#define MAX_WAKING_LEAD (100 * MILLISECOND)

enum state {
	UNSEEN, /* it has had no switch since the last cut */
	GONE, /* its last OUT began no wait */
	RUNNING,
	BLOCKED,
	READY, /* it waits for a CPU, or for its quota */
	WOKEN, /* when it was UNSEEN or GONE: it is READY, unless it was running all along */
};

/* A WAKING of a running thread. It counts only if no other comes before the thread's next IN. */
struct early_waking {
	bool seen;
	bool throttled;
	uint64_t time;
	struct profile_waker waker;
};

struct tracked {
	enum state state;
	struct profile_stretch stretch; /* while it runs, only the thread is set */
	uint64_t since;
	uint64_t out_time;
	uint64_t earlier; /* WOKEN: how long it had been waiting */
	struct early_waking early;
};

static void end_stretch(struct profile_tracker *tracker, struct tracked *tracked)
{
	struct profile_stretch *stretch = &tracked->stretch;

	stretch->length = tracker->now - tracked->since;
	stretch->begin = tracker->time - stretch->length;
	tracked->since = tracker->now;
	if (stretch->length && stretch->site)
		tracker->waited(tracker->context, stretch);
	else if (stretch->length)
		profile_tracker_hold(tracker, tracked->out_time, stretch);
}

static void make_ready(struct tracked *tracked, bool throttled)
{
	tracked->state = READY;
	tracked->stretch.cause = throttled ? RESULT_WAIT_QUOTA : RESULT_WAIT_RUN_QUEUE;
	tracked->stretch.object = 0;
}

/* It is now known that the thread was not running when it was woken. */
static void confirm_waking(struct profile_tracker *tracker, struct tracked *tracked)
{
	struct profile_stretch before = tracked->stretch;

	if (tracked->state == BLOCKED && tracked->early.seen) {
		tracked->stretch.waker = tracked->early.waker;
		make_ready(tracked, tracked->early.throttled);
	}
	if (tracked->state != WOKEN)
		return;
	tracked->state = READY;
	before.cause = PROFILE_CAUSE_EARLIER;
	before.length = tracked->earlier;
	before.begin = tracker->time - (tracker->now - tracked->since) - before.length;
	before.site = tracker->sites->earlier;
	if (before.length)
		tracker->waited(tracker->context, &before);
}

static void end_state(struct profile_tracker *tracker, struct tracked *tracked)
{
	if (tracked->state == RUNNING)
		tracker->ran(tracker->context, &tracked->stretch.thread, false);
	else if (tracked->state == BLOCKED || tracked->state == READY)
		end_stretch(tracker, tracked);
}

static void switch_in(struct profile_tracker *tracker, struct tracked *tracked,
		      const struct profile_switch *event)
{
	confirm_waking(tracker, tracked);
	end_state(tracker, tracked);
	*tracked = (struct tracked){ RUNNING, { *event->thread } };
	tracker->ran(tracker->context, event->thread, true);
}

static void switch_out(struct profile_tracker *tracker, struct tracked *tracked,
		       const struct profile_switch *event)
{
	const struct result_switch *out = event->recorded;
	struct early_waking early = tracked->early;

	if (tracked->state == RUNNING || out->cause == RESULT_WAIT_NONE)
		end_state(tracker, tracked);
	else if (tracked->state == BLOCKED || tracked->state == READY)
		tracker->confused = true;
	early.seen &= (tracked->state == RUNNING || tracked->state == WOKEN) &&
		      out->time - early.time <= MAX_WAKING_LEAD;
	*tracked = (struct tracked){
		.state = out->cause == RESULT_WAIT_NONE ? GONE : BLOCKED,
		.stretch = { *event->thread, out->cause, out->object, .site = event->site },
		.since = tracker->now,
		.out_time = out->time,
		.early = early,
	};
	if (out->cause == RESULT_WAIT_RUN_QUEUE || out->cause == RESULT_WAIT_QUOTA)
		make_ready(tracked, out->cause == RESULT_WAIT_QUOTA);
}

/* The scan of blocked threads found this one. That counts only if no switch of it was seen. */
static void find_asleep(struct profile_tracker *tracker, struct tracked *tracked,
			const struct profile_switch *event)
{
	const struct result_switch *found = event->recorded;
	uint64_t age = tracker->time - MIN(event->since, tracker->time);

	if (tracked->state != UNSEEN || found->cause <= RESULT_WAIT_QUOTA)
		return;
	*tracked = (struct tracked){
		.state = BLOCKED,
		.stretch = { *event->thread, found->cause, found->object, .site = event->site },
		.since = tracker->now - MIN(age, tracker->now - tracker->horizon),
		.out_time = found->time,
	};
}

static void wake(struct profile_tracker *tracker, struct tracked *tracked,
		 const struct profile_switch *event)
{
	bool waited = tracked->state == UNSEEN && !tracker->after_loss;

	if (tracked->state == BLOCKED) {
		tracked->stretch.waker = event->waker;
		end_stretch(tracker, tracked);
		make_ready(tracked, false);
	} else if (tracked->state == UNSEEN || tracked->state == GONE) {
		*tracked = (struct tracked){
			.state = WOKEN,
			.stretch = { *event->thread, RESULT_WAIT_RUN_QUEUE,
				     .site = tracker->sites->none, .waker = event->waker },
			.since = tracker->now,
			.earlier = waited ? tracker->now - tracker->horizon : 0,
		};
	}
	tracked->early = (struct early_waking){ true, false, event->recorded->time, event->waker };
}

static void throttle(struct profile_tracker *tracker, struct tracked *tracked)
{
	tracked->early.throttled = true;
	confirm_waking(tracker, tracked);
	if ((tracked->state != BLOCKED && tracked->state != READY) ||
	    tracked->stretch.cause == RESULT_WAIT_QUOTA)
		return;
	end_stretch(tracker, tracked);
	make_ready(tracked, true);
}

static void release(struct profile_tracker *tracker, struct tracked *tracked)
{
	if (tracked->state != READY)
		return;
	end_stretch(tracker, tracked);
	make_ready(tracked, false);
}

static void add_stack(struct profile_tracker *tracker, const struct profile_switch *event)
{
	struct tracked *tracked = map_get(&tracker->threads, event->thread->tid);
	struct profile_site *site = event->site ?: tracker->sites->none;

	if (tracked && !tracked->stretch.site && tracked->out_time == event->recorded->time)
		tracked->stretch.site = site;
	profile_tracker_release(tracker, event->thread->tid, event->recorded->time, site);
}

void profile_tracker_add(struct profile_tracker *tracker, const struct profile_switch *event)
{
	enum result_switch_kind kind = event->recorded->kind;
	struct tracked *tracked;
	bool was_unseen;

	if (kind == RESULT_SWITCH_STACK) {
		add_stack(tracker, event);
		return;
	}
	tracked = map_obtain(&tracker->threads, event->thread->tid, sizeof(*tracked),
			     PROFILE_MAX_TRACKED);
	tracker->confused |= !tracked;
	if (!tracked)
		return;
	was_unseen = tracked->state == UNSEEN;
	if (kind == RESULT_SWITCH_IN)
		switch_in(tracker, tracked, event);
	else if (kind == RESULT_SWITCH_OUT)
		switch_out(tracker, tracked, event);
	else if (kind == RESULT_SWITCH_WAKING)
		wake(tracker, tracked, event);
	else if (kind == RESULT_SWITCH_THROTTLED)
		throttle(tracker, tracked);
	else if (kind == RESULT_SWITCH_ASLEEP)
		find_asleep(tracker, tracked, event);
	else
		release(tracker, tracked);
	if (was_unseen && tracked->state != UNSEEN)
		vector_push(&tracker->open, tracked);
}

void profile_tracker_cut(struct profile_tracker *tracker, bool loss)
{
	vector_for_each(tracked, &tracker->open) {
		if ((*tracked)->state == WOKEN && (*tracked)->earlier)
			confirm_waking(tracker, *tracked);
		end_state(tracker, *tracked);
		(*tracked)->state = UNSEEN;
	}
	tracker->open.count = 0;
	tracker->horizon = tracker->now;
	tracker->after_loss = loss;
}

void profile_tracker_finish(struct profile_tracker *tracker)
{
	profile_tracker_cut(tracker, false);
	profile_tracker_release_all(tracker);
	map_free_values(&tracker->threads);
	vector_deinit(&tracker->open);
}
