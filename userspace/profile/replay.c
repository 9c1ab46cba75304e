// SPDX-License-Identifier: GPL-2.0-only
/* Streaming a result's samples, with the threads and stacks that their numbers stand for. */
#include <math.h>

#include "base/clock.h"
#include "profile/query.h"

/* Time without samples is spread over its account, in pieces that a timeline can tell apart. */
#define MISSING_STEP (10 * MILLISECOND)
#define MAX_MISSING_PIECES 100

struct replay {
	struct profile_pass pass;
	struct profile_query *query;
	profile_visitor *visit;
	void *context;
	struct profile_stacks stacks;
	struct profile_thread lost_thread; /* for those defined in a damaged chunk */
	size_t accounts_read;
};

static void clear_stacks(void *context)
{
	profile_stacks_clear(&((struct replay *)context)->stacks);
}

static void define_stack(void *context, uint32_t number, const struct result_stack *stack)
{
	profile_stacks_define(&((struct replay *)context)->stacks, number, stack);
}

static void count(struct profile_query *query, const struct profile_sample *sample)
{
	const struct profile_stack *stack = sample->stack;
	const struct profile_function *leaf = stack->leaf.function;
	struct profile_module_totals *module;

	profile_count_add(&query->totals[sample->event], sample);
	if (!sample->thread->idle)
		profile_count_add(&query->busy[sample->event], sample);
	if (sample->is_missing) {
		query->missing_weight = profile_add_weights(query->missing_weight, sample->weight);
		return;
	}
	query->endings[stack->ending]++;
	if (stack->last_module)
		profile_query_module(query, stack->last_module)->endings[stack->ending]++;
	query->samples++;
	query->named_samples += leaf->named;
	query->idle_samples += sample->thread->idle;
	query->containers.items[sample->thread->container->index].samples++;
	module = profile_query_module(query, leaf->module);
	module->samples++;
	module->named_samples += leaf->named;
}

static const struct profile_thread *thread_of(const struct replay *replay, uint32_t number)
{
	return profile_pass_thread(&replay->pass, number) ?: &replay->lost_thread;
}

static bool is_in_range(struct profile_query *query, const struct profile_sample *sample)
{
	const struct profile *profile = query->profile;

	if (!profile_extent_includes(&profile->extent, query->range, sample->time))
		return false;
	if (!profile_track_is_paused(&profile->track, sample->thread->pid,
				     (struct profile_range){ sample->time, sample->time }))
		return true;
	query->paused_samples += !sample->is_missing;
	return false;
}

static void pass_on(struct replay *replay, const struct profile_sample *sample)
{
	if (!profile_filter_passes(&replay->query->filter, &replay->pass.profile->code, sample))
		return;
	count(replay->query, sample);
	if (replay->visit)
		replay->visit(replay->context, sample);
}

static uint64_t weight_of_time(const struct replay *replay, double time)
{
	return (uint64_t)fmin(time * (double)replay->query->metrics.clock.frequency / SECOND + 0.5,
			      RESULT_MAX_COUNT);
}

static void replay_sample(void *context, const struct result_sample *recorded)
{
	struct replay *replay = context;
	struct profile *profile = replay->pass.profile;
	struct profile_accounts *accounts = &profile->accounts;
	struct profile_sample sample = {
		.time = profile_extent_offset(&profile->extent, recorded->time),
		.events = profile_scale(profile, recorded),
		.thread = thread_of(replay, recorded->thread),
		.cpu = recorded->cpu,
		.event = recorded->event,
		.sections = recorded->sections,
		.profile = profile,
	};

	if (!is_in_range(replay->query, &sample))
		return;
	sample.weight = sample.events;
	if (accounts->frequency && sample.event == accounts->event)
		sample.weight = weight_of_time(replay, profile_accounts_time(accounts, recorded,
									     sample.thread->pid,
									     sample.events));
	sample.stack = profile_stacks_find(&replay->stacks, recorded->stack, recorded->time);
	pass_on(replay, &sample);
}

/* They come in the same order as in the survey. */
static void replay_account(void *context, const struct result_account *account)
{
	struct replay *replay = context;
	struct profile *profile = replay->pass.profile;
	size_t number = replay->accounts_read++;
	uint64_t length = account->end - account->begin, weight, pieces;

	if (number >= profile->accounts.all.count || !profile->accounts.all.items[number].missing)
		return;
	weight = weight_of_time(replay, profile->accounts.all.items[number].missing);
	pieces = MIN(length / MISSING_STEP,
		     weight / (profile->run->events[account->event].period ?: 1));
	pieces = MIN(pieces, MAX_MISSING_PIECES) ?: 1;
	for (uint64_t i = 0; i < pieces && weight; i++) {
		uint64_t time = account->begin + length / pieces * i + length / pieces / 2;
		struct profile_sample sample = {
			.time = MIN(profile_extent_offset(&profile->extent, time),
				    profile->extent.length),
			.weight = weight / pieces + (i < weight % pieces),
			.thread = thread_of(replay, account->thread),
			.stack = profile_stacks_missing(&replay->stacks),
			.cpu = MIN(profile->run->cpu_count, RESULT_MAX_CPUS - 1),
			.event = account->event,
			.profile = profile,
			.is_missing = true,
		};

		if (is_in_range(replay->query, &sample))
			pass_on(replay, &sample);
	}
}

struct error *profile_replay(struct profile_query *query, profile_visitor *visit, void *context)
{
	static const struct result_visitor visitor = {
		.segment = clear_stacks,
		.stack = define_stack,
		.sample = replay_sample,
		.account = replay_account,
	};
	struct profile *profile = query->profile;
	struct replay replay = { { profile }, query, visit, context };
	struct error *error = profile_query_begin(query);
	bool damaged = profile->outcome.damaged; /* perhaps in records that a replay skips */

	if (error)
		return error;
	profile_rewind_scaling(profile);
	replay.lost_thread = profile_thread_lost(profile);
	profile_stacks_init(&replay.stacks, &profile->code,
			    profile->has_stacks ? PROFILE_ENDING_LOST : RESULT_STACK_LEAF_ONLY);
	error = profile_pass_run(&replay.pass, visitor);
	profile->outcome = replay.pass.outcome;
	profile->outcome.damaged |= damaged;
	profile_stacks_deinit(&replay.stacks);
	return error;
}
