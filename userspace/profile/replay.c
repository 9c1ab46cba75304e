// SPDX-License-Identifier: GPL-2.0-only
/* Streaming a result's samples, with the threads and stacks that their numbers stand for. */
#include "profile/column.h"

struct replay {
	struct profile *profile;
	const struct profile_filter *filter;
	profile_visitor *visit;
	void *context;
	struct profile_threads threads;
	struct profile_stacks stacks;
	struct profile_thread lost_thread; /* for those defined in a damaged chunk */
};

static void clear_dictionaries(void *context)
{
	struct replay *replay = context;

	profile_threads_clear(&replay->threads);
	profile_stacks_clear(&replay->stacks);
}

static void define_thread(void *context, uint32_t number, const struct result_thread *recorded)
{
	struct replay *replay = context;

	profile_threads_define(&replay->threads, replay->profile, number, recorded);
}

static void define_stack(void *context, uint32_t number, const struct result_stack *stack)
{
	profile_stacks_define(&((struct replay *)context)->stacks, number, stack);
}

static void count(struct profile *profile, const struct profile_sample *sample)
{
	const struct profile_stack *stack = sample->stack;
	const struct profile_function *leaf = stack->leaf.function;

	profile_count_add(&profile->totals[sample->event], sample->weight);
	if (!sample->thread->idle)
		profile_count_add(&profile->busy[sample->event], sample->weight);
	profile->endings[stack->ending]++;
	if (stack->last_module)
		stack->last_module->endings[stack->ending]++;
	profile->samples++;
	profile->named_samples += leaf->named;
	profile->idle_samples += sample->thread->idle;
	sample->thread->container->samples++;
	leaf->module->samples++;
	leaf->module->named_samples += leaf->named;
}

static void replay_sample(void *context, const struct result_sample *recorded)
{
	struct replay *replay = context;
	struct profile *profile = replay->profile;
	struct profile_sample sample = {
		.time = profile_span_offset(&profile->span, recorded->time),
		.weight = profile_scale(profile, recorded),
		.thread = profile_threads_find(&replay->threads, recorded->thread) ?:
				  &replay->lost_thread,
		.cpu = recorded->cpu,
		.event = recorded->event,
		.profile = profile,
	};

	if (!profile_span_includes(&profile->span, profile->range, sample.time))
		return;
	if (profile_task_is_paused(&profile->tasks, sample.thread->pid,
				   (struct profile_range){ sample.time, sample.time })) {
		profile->tasks.paused_samples++;
		return;
	}
	sample.stack = profile_stacks_find(&replay->stacks, recorded->stack, recorded->time);
	if (!profile_filter_passes(replay->filter, &profile->code, &sample))
		return;
	count(profile, &sample);
	replay->visit(replay->context, &sample);
}

static void reset_counts(struct profile *profile)
{
	memset(profile->totals, 0, sizeof(profile->totals));
	memset(profile->busy, 0, sizeof(profile->busy));
	memset(profile->endings, 0, sizeof(profile->endings));
	profile->samples = profile->named_samples = profile->idle_samples = 0;
	profile->tasks.paused_samples = 0;
	vector_for_each(module, &profile->code.modules) {
		(*module)->samples = (*module)->named_samples = 0;
		(*module)->in_tree = false;
		memset((*module)->endings, 0, sizeof((*module)->endings));
	}
	vector_for_each(container, &profile->containers.list)
		(*container)->samples = 0;
}

struct error *profile_replay(struct profile *profile, const struct profile_filter *filter,
			     profile_visitor *visit, void *context)
{
	static const struct result_visitor visitor = {
		.segment = clear_dictionaries,
		.thread = define_thread,
		.stack = define_stack,
		.sample = replay_sample,
	};
	struct replay replay = {
		.profile = profile, .filter = filter, .visit = visit, .context = context
	};
	struct error *error = profile_filter_range(filter, &profile->span, &profile->range);
	bool damaged = profile->outcome.damaged; /* perhaps in records that a replay skips */

	if (error)
		return error;
	reset_counts(profile);
	if (profile_filter_needs_sources(filter))
		profile_code_want_sources(&profile->code);
	replay.lost_thread = profile_thread_lost(profile);
	profile_stacks_init(&replay.stacks, &profile->code,
			    profile->has_stacks ? PROFILE_ENDING_LOST : RESULT_STACK_LEAF_ONLY);
	error = result_read(&profile->reader, &visitor, &replay, &profile->outcome);
	profile->outcome.damaged |= damaged;
	profile_threads_clear(&replay.threads);
	profile_stacks_deinit(&replay.stacks);
	return error;
}
