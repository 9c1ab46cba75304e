// SPDX-License-Identifier: GPL-2.0-only
#include "wait/scan.h"

#include <sys/socket.h>

#include "base/worker.h"
#include "wait/blocked.h"
#include "wait/switches.h"

/* Most threads switch by themselves within this. */
#define FIRST_DELAY (50 * MILLISECOND)
#define ROUND_INTERVAL SECOND
#define TIMEOUT (5 * SECOND)
#define FOUND_CAPACITY (1 << 20)

/* A flight recorder drops old data, so a long wait is recorded this many times per window. */
#define WINDOW_PARTS 4

/* Times are on the records' clock. */
struct blocked_scan {
	const struct feature_context *context;
	struct switches *switches;
	uint64_t horizon; /* since when every switch has been recorded */
	uint64_t tick_time;
	uint64_t next_round;
	uint64_t round_time;
	struct worker worker;
	uint8_t *found; /* records that wait for the next drain, in secret memory; or NULL */
	size_t found_size;
};

static void give_up(struct blocked_scan *scan)
{
	worker_stop(&scan->worker);
	result_add_note(scan->context->writer,
			"some threads could not be looked at, so waits that began earlier may be "
			"missing");
}

static void forget_found(struct blocked_scan *scan)
{
	secret_free(steal(scan->found), FOUND_CAPACITY);
	scan->found_size = 0;
}

/* Whenever recording starts, resumes or has had a gap. */
static void begin(struct blocked_scan *scan, uint64_t time)
{
	worker_stop(&scan->worker);
	forget_found(scan);
	scan->horizon = time;
	scan->next_round = time + FIRST_DELAY;
}

/* Where cgroups are the targets, the sideband tells of every other thread too. */
static bool is_target(const struct blocked_scan *scan, const struct thread *thread)
{
	return !scan->context->request->by_cgroup ||
	       family_has(&scan->context->family, thread->process->pid) ||
	       containers_are_selected(scan->context->containers, thread->told_cgroup);
}

static bool is_due(const struct blocked_scan *scan, const struct thread *thread, uint64_t held)
{
	uint64_t last = MAX(thread->silent_since, thread->scan_time);
	bool is_fading = held && thread->activity != THREAD_RUNNING &&
			 last + held / WINDOW_PARTS < scan->round_time;

	return thread->space && !thread->exit_time && (last < scan->horizon || is_fading) &&
	       is_target(scan, thread);
}

static void look_at_all(int channel, const void *context)
{
	const struct blocked_scan *scan = context;
	struct blocked_thread *blocked = secret_alloc(sizeof(*blocked));

	map_for_each(slot, &scan->context->tasks->threads) {
		const struct thread *thread = slot->value;

		if (thread->scan_time == scan->round_time &&
		    blocked_thread_read(blocked, thread->process->pid, thread->tid,
					scan->context->request->switches == SWITCHES_WITH_STACKS) &&
		    send(channel, blocked, blocked->out.header.size, MSG_NOSIGNAL) < 0)
			return;
	}
}

static void begin_round(struct blocked_scan *scan, uint64_t time, uint64_t held)
{
	/* A thread that turns up in a later round may only just have become a target. */
	uint64_t in_sight = scan->round_time < scan->horizon ? scan->horizon : time;
	bool any = false;

	scan->round_time = time;
	scan->next_round = time + MIN(ROUND_INTERVAL, held / WINDOW_PARTS ?: UINT64_MAX);
	map_for_each(slot, &scan->context->tasks->threads) {
		struct thread *thread = slot->value;

		if (!is_due(scan, thread, held))
			continue;
		if (thread->silent_since < scan->horizon)
			thread->silent_since = in_sight;
		thread->scan_time = time;
		any = true;
	}
	if (!any)
		return;
	if (worker_start(&scan->worker,
			 &(struct worker_spec){ "runsa-blocked", look_at_all, scan }))
		worker_expect(&scan->worker, TIMEOUT);
	else
		give_up(scan);
}

static void receive(struct blocked_scan *scan)
{
	while (scan->worker.pid &&
	       scan->found_size + sizeof(struct blocked_thread) <= FOUND_CAPACITY) {
		ssize_t size;

		scan->found = scan->found ?: secret_alloc(FOUND_CAPACITY);
		size = worker_receive(&scan->worker, scan->found + scan->found_size,
				      sizeof(struct blocked_thread), NULL);
		if (size == WORKER_TIMED_OUT)
			give_up(scan);
		else if (size == WORKER_ENDED)
			worker_stop(&scan->worker);
		if (size <= 0)
			return;
		scan->found_size += size;
		worker_expect(&scan->worker, TIMEOUT);
	}
}

static void confirm(struct blocked_scan *scan, struct sampdrv_sample *out, uint64_t time)
{
	const struct thread *thread = map_get(&scan->context->tasks->threads, out->tid);

	if (!thread || thread->scan_time != scan->round_time || thread->exit_time ||
	    thread->silent_since > scan->round_time)
		return;
	out->time = time;
	out->address_space = thread->space->id;
	out->cgroup = thread->told_cgroup;
	switches_add_blocked(scan->switches, out);
}

/* Records what was found before the last drain, unless that drain showed the thread switching. */
static void confirm_all(struct blocked_scan *scan, uint64_t time)
{
	if (scan->switches->gap_time > scan->horizon)
		begin(scan, scan->switches->gap_time);
	for (size_t offset = 0; offset < scan->found_size;) {
		struct sampdrv_sample *out = (void *)(scan->found + offset);

		offset += out->header.size;
		confirm(scan, out, time);
	}
	forget_found(scan);
}

static void tick(void *state)
{
	struct blocked_scan *scan = state;
	const struct feature_context *context = scan->context;
	uint64_t time = context->sampler->time;
	/* The time that a flight recorder holds, or 0. */
	uint64_t held = MIN(context->plan->window, time - context->oldest.before.counts.time);

	scan->tick_time = time;
	if (context->is_paused)
		return;
	confirm_all(scan, time);
	receive(scan);
	if (scan->worker.pid || scan->found_size)
		return;
	/* While an earlier worker is stuck, a new one would get stuck on the same thread. */
	if (!worker_reap(&scan->worker) && time >= scan->next_round)
		begin_round(scan, time, held);
}

/* Everything has been drained up to @time. */
static void end(struct blocked_scan *scan, uint64_t time)
{
	confirm_all(scan, time);
	if (scan->worker.pid)
		give_up(scan);
}

static void change(void *state, enum collection_change change)
{
	struct blocked_scan *scan = state;

	if (change == COLLECTION_BEGUN || change == COLLECTION_RESUMED)
		begin(scan, scan->context->sampler->time);
	else if (change == COLLECTION_PAUSED)
		end(scan, scan->tick_time);
}

static void stop(void *state)
{
	struct blocked_scan *scan = state;

	end(scan, scan->context->sampler->time);
}

static void watch(void *state, struct loop *loop)
{
	loop_watch(loop, worker_fd(&((struct blocked_scan *)state)->worker));
}

static void *create(struct feature_context *context)
{
	struct switches *switches = features_find(context, &switches_feature);
	struct blocked_scan *scan;

	if (!switches || !request_has_targets(context->request))
		return NULL;
	scan = xcalloc(1, sizeof(*scan));
	*scan = (struct blocked_scan){ context, switches };
	return scan;
}

static void destroy(void *state)
{
	struct blocked_scan *scan = state;

	worker_deinit(&scan->worker, WORKER_GRACE);
	forget_found(scan);
	free(scan);
}

const struct feature blocked_scan_feature = {
	.create = create,
	.destroy = destroy,
	.change = change,
	.watch = watch,
	.tick = tick,
	.stop = stop,
};
