// SPDX-License-Identifier: GPL-2.0-only
#include "wait/scan.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "wait/blocked.h"

/* Most threads switch by themselves within this. */
#define FIRST_DELAY (50 * MILLISECOND)
#define ROUND_INTERVAL SECOND
#define PATIENCE (5 * SECOND)
#define FOUND_CAPACITY (1 << 20)

/* A flight recorder forgets, so a wait is told anew after such a part of its window. */
#define WINDOW_PARTS 4

void census_init(struct census *census, struct recorder *recorder,
		 const struct sampler_request *request)
{
	bool is_wanted = request->switches && (request->pid_count || request->by_cgroup);

	*census = (struct census){ is_wanted ? recorder : NULL, request, .channel = -1 };
}

static void dismiss(struct census *census)
{
	helper_dismiss(census->helper, &census->channel, &census->lingering);
}

static void give_up(struct census *census)
{
	dismiss(census);
	result_add_note(&census->recorder->writer,
			"some threads could not be looked at, so waits that began earlier may be "
			"missing");
}

static void forget_found(struct census *census)
{
	secret_free(steal(census->found), FOUND_CAPACITY);
	census->found_size = 0;
}

void census_deinit(struct census *census)
{
	dismiss(census);
	forget_found(census);
	lingering_deinit(&census->lingering);
}

void census_begin(struct census *census, uint64_t time)
{
	dismiss(census);
	forget_found(census);
	census->horizon = time;
	census->next_round = time + FIRST_DELAY;
}

/* Where cgroups are the targets, the sideband tells of every other task too. */
static bool is_target(const struct census *census, const struct thread *thread)
{
	return !census->request->by_cgroup ||
	       family_has(&census->recorder->family, thread->process->pid) ||
	       containers_are_selected(census->recorder->containers, thread->told_cgroup);
}

static bool is_due(const struct census *census, const struct thread *thread, uint64_t held)
{
	uint64_t last = MAX(thread->silent_since, thread->census_time);
	bool is_fading = held && thread->activity != THREAD_RUNNING &&
			 last + held / WINDOW_PARTS < census->round_time;

	return thread->space && !thread->exit_time && (last < census->horizon || is_fading) &&
	       is_target(census, thread);
}

static void look_at_all(const struct census *census, int channel)
{
	struct sleeper *sleeper = secret_alloc(sizeof(*sleeper));

	map_for_each(slot, &census->recorder->tasks.threads) {
		const struct thread *thread = slot->value;

		if (thread->census_time == census->round_time &&
		    sleeper_look(sleeper, thread->process->pid, thread->tid,
				 census->request->switches == SWITCHES_WITH_STACKS) &&
		    send(channel, sleeper, sleeper->out.header.size, MSG_NOSIGNAL) < 0)
			return;
	}
}

static bool start_helper(struct census *census)
{
	census->helper = helper_start("runsa-census", -1, &census->channel);
	if (census->helper)
		return census->helper > 0;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	look_at_all(census, census->channel);
	_exit(0);
}

static void begin_round(struct census *census, uint64_t time, uint64_t held)
{
	/* A thread that turns up in a later round may only just have become a target. */
	uint64_t in_sight = census->round_time < census->horizon ? census->horizon : time;
	bool any = false;

	census->round_time = census->last_answer = time;
	census->next_round = time + MIN(ROUND_INTERVAL, held / WINDOW_PARTS ?: UINT64_MAX);
	map_for_each(slot, &census->recorder->tasks.threads) {
		struct thread *thread = slot->value;

		if (!is_due(census, thread, held))
			continue;
		if (thread->silent_since < census->horizon)
			thread->silent_since = in_sight;
		thread->census_time = time;
		any = true;
	}
	if (any && !start_helper(census))
		give_up(census);
}

static void receive(struct census *census, uint64_t time)
{
	while (census->channel >= 0 &&
	       census->found_size + sizeof(struct sleeper) <= FOUND_CAPACITY) {
		ssize_t size;

		census->found = census->found ?: secret_alloc(FOUND_CAPACITY);
		size = recv(census->channel, census->found + census->found_size,
			    sizeof(struct sleeper), MSG_DONTWAIT);
		if (size < 0 && errno == EAGAIN)
			break;
		census->last_answer = time;
		if (size > 0)
			census->found_size += size;
		else
			dismiss(census);
	}
	if (census->channel >= 0 && time - census->last_answer > PATIENCE)
		give_up(census);
}

static void confirm(struct census *census, struct sampdrv_sample *out, uint64_t time)
{
	const struct thread *thread = map_get(&census->recorder->tasks.threads, out->tid);

	if (!thread || thread->census_time != census->round_time || thread->exit_time ||
	    thread->silent_since > census->round_time)
		return;
	out->time = time;
	out->address_space = thread->space->id;
	out->cgroup = thread->told_cgroup;
	switches_add_sleeper(census->recorder, out);
}

/* What was found before the last drain, which would have told of any switch since. */
static void confirm_all(struct census *census, uint64_t time)
{
	if (census->recorder->switches.gap_time > census->horizon)
		census_begin(census, census->recorder->switches.gap_time);
	for (size_t offset = 0; offset < census->found_size;) {
		struct sampdrv_sample *out = (void *)(census->found + offset);

		offset += out->header.size;
		confirm(census, out, time);
	}
	forget_found(census);
}

void census_tend(struct census *census, uint64_t time, uint64_t held)
{
	if (!census->recorder)
		return;
	confirm_all(census, time);
	receive(census, time);
	if (census->channel >= 0 || census->found_size)
		return;
	/* One that is stuck may not die even of SIGKILL, and the next would stick as well. */
	lingering_reap(&census->lingering);
	if (!census->lingering.count && time >= census->next_round)
		begin_round(census, time, held);
}

void census_end(struct census *census, uint64_t time)
{
	if (census->recorder)
		confirm_all(census, time);
	if (census->channel >= 0)
		give_up(census);
}
