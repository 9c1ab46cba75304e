// SPDX-License-Identifier: GPL-2.0-only
/*
 * A wait's stack may be recorded after the wait has ended. Such waits are held here until it comes.
 * To bound memory, the oldest are passed on without a stack.
 */
#include "schedule/tracker.h"

/* After one OUT a thread may be blocked, and then in the run queue and out of quota by turns. */
#define MAX_STRETCHES 32

struct held {
	uint64_t time;
	VECTOR(struct profile_stretch) stretches;
};

static uint64_t key_of(uint32_t tid, uint64_t time)
{
	return time ^ tid * UINT64_C(0x9e3779b97f4a7c15);
}

static bool is_of(const struct held *held, uint32_t tid, uint64_t time)
{
	return held && held->time == time && held->stretches.items[0].thread.tid == tid;
}

static void pass_on(struct profile_tracker *tracker, uint64_t key, struct profile_site *site)
{
	AUTO_FREE struct held *held = map_remove(&tracker->held, key);

	if (!held)
		return;
	vector_for_each(stretch, &held->stretches) {
		stretch->site = site;
		tracker->waited(tracker->context, stretch);
	}
	vector_deinit(&held->stretches);
}

static struct held *make_room(struct profile_tracker *tracker, uint64_t key, uint64_t time)
{
	struct held *held = xmemdup(&(struct held){ time }, sizeof(*held));
	size_t slot = tracker->held_count++ % PROFILE_MAX_HELD;

	if (slot == tracker->held_keys.count)
		vector_push(&tracker->held_keys, key);
	pass_on(tracker, tracker->held_keys.items[slot], tracker->sites->none);
	pass_on(tracker, key, tracker->sites->none);
	tracker->held_keys.items[slot] = key;
	map_put(&tracker->held, key, held);
	return held;
}

void profile_tracker_hold(struct profile_tracker *tracker, uint64_t time,
			  const struct profile_stretch *stretch)
{
	uint64_t key = key_of(stretch->thread.tid, time);
	struct held *held = map_get(&tracker->held, key);

	if (!is_of(held, stretch->thread.tid, time) || held->stretches.count == MAX_STRETCHES)
		held = make_room(tracker, key, time);
	vector_push(&held->stretches, *stretch);
}

void profile_tracker_release(struct profile_tracker *tracker, uint32_t tid, uint64_t time,
			     struct profile_site *site)
{
	if (is_of(map_get(&tracker->held, key_of(tid, time)), tid, time))
		pass_on(tracker, key_of(tid, time), site);
}

void profile_tracker_release_all(struct profile_tracker *tracker)
{
	vector_deinit_each(key, &tracker->held_keys, pass_on(tracker, *key, tracker->sites->none));
	map_deinit(&tracker->held);
}
