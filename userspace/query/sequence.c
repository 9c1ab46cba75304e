// SPDX-License-Identifier: GPL-2.0-only
#include "query/sequence.h"

#include "schedule/schedule.h"

struct builder {
	struct call_placer placer;
	struct profile_sequence *sequence;
};

static uint32_t enter(struct call_placer *placer, uint32_t caller,
		      const struct profile_place *frame)
{
	struct profile_sequence *sequence = container_of(placer, struct builder, placer)->sequence;

	placer->is_full |= call_tree_count(&sequence->calls) > PROFILE_MAX_CALLS;
	return call_tree_enter(&sequence->calls, caller,
			       pool_intern(&sequence->frames, frame, sizeof(*frame), NULL));
}

uint32_t profile_sequence_thread(struct profile_sequence *sequence,
				 const struct profile_thread *thread)
{
	const uint64_t key[] = { thread->pid,
				 thread->tid,
				 (uint64_t)thread->inner_pid << 32 | thread->inner_tid,
				 (uintptr_t)thread->container,
				 (uintptr_t)thread->process_name,
				 (uintptr_t)thread->thread_name };
	const struct profile_thread *known = dict_get(&sequence->threads, key, sizeof(key),
						      *thread);

	return known - sequence->threads.items;
}

static void merge(struct builder *builder, const struct profile_step *step)
{
	const uint32_t key[] = { step->thread, step->call, step->event };
	size_t count = builder->sequence->steps.count;
	struct profile_step *sum = dict_get(&builder->sequence->steps, key, sizeof(key), *step);

	if (builder->sequence->steps.count > count)
		return;
	sum->weight = profile_add_weights(sum->weight, step->weight);
	sum->events = profile_add_weights(sum->events, step->events);
	builder->placer.is_full |= __builtin_add_overflow(sum->samples, step->samples,
							  &sum->samples);
}

static void add_step(struct builder *builder, const struct profile_sample *sample, uint32_t call)
{
	struct profile_sequence *sequence = builder->sequence;
	struct profile_step step = { .time = sample->time,
				     .weight = MIN(sample->weight, INT64_MAX),
				     .thread = profile_sequence_thread(sequence, sample->thread),
				     .call = call,
				     .events = MIN(sample->events, INT64_MAX),
				     .samples = !sample->is_missing,
				     .cpu = sample->cpu,
				     .event = sample->event };

	if (sequence->merged)
		merge(builder, &step);
	else
		vector_push(&sequence->steps, step);
	builder->placer.is_full |= sequence->steps.count > PROFILE_MAX_STEPS;
}

static void add_sample(void *context, const struct profile_sample *sample)
{
	struct builder *builder = context;
	const struct profile_sequence *sequence = builder->sequence;

	if (builder->placer.is_full ||
	    (!sequence->all_events && sample->event != sequence->query->metrics.lead))
		return;
	add_step(builder, sample, call_placer_add(&builder->placer, 0, sample->stack));
}

static void add_wait(void *context, const struct profile_sample *sample)
{
	struct builder *builder = context;
	uint32_t call = 0;
	char cause[32];

	if (builder->placer.is_full)
		return;
	if (sample->wait->stack)
		call = call_placer_add(&builder->placer, 0, sample->stack);
	snprintf(cause, sizeof(cause), "[%s]", profile_causes[sample->wait->cause].name);
	add_step(builder, sample, call_placer_add_label(&builder->placer, call, cause));
}

static int compare_steps(const void *first, const void *second, void *context)
{
	const struct profile_step *a = first, *b = second;
	const uint32_t *ranks = context;
	int order = ranks ? ORDER(ranks[a->thread], ranks[b->thread]) : 0;

	return order ?: ORDER(a->time, b->time) ?: ORDER(a->cpu, b->cpu) ?: a->event - b->event;
}

void profile_sequence_sort(struct profile_sequence *sequence, const uint32_t *ranks)
{
	struct profile_step *steps = sequence->steps.items;
	size_t sorted = 1;

	while (sorted < sequence->steps.count &&
	       compare_steps(&steps[sorted - 1], &steps[sorted], (void *)ranks) <= 0)
		sorted++;
	if (sorted < sequence->steps.count)
		vector_sort_with(&sequence->steps, compare_steps, (void *)ranks);
}

static struct error *replay(struct builder *builder)
{
	static const struct profile_schedule_visitor visitor = { add_wait, .wants_stacks = true };
	struct profile_sequence *sequence = builder->sequence;
	struct profile_query *query = sequence->query;

	query->filter.scope = FILTER_STACKS;
	if (!sequence->without_inlined && (query->profile->has_stacks || !sequence->by_function))
		profile_code_want_sources(query->code);
	if (sequence->waits)
		return profile_schedule_replay(query, &visitor, builder);
	return profile_replay(query, add_sample, builder);
}

struct error *profile_sequence_build(struct profile_sequence *sequence, struct profile_query *query)
{
	struct builder builder = {
		{ query, enter, sequence->by_function, sequence->without_inlined }, sequence
	};
	struct error *error;

	sequence->query = query;
	call_tree_init(&sequence->calls, UINT32_MAX);
	error = replay(&builder);
	pool_deinit(&sequence->steps.keys);
	call_placer_deinit(&builder.placer);
	if (!error && builder.placer.is_full)
		return error_remedy(error_new("there are more than %d samples or %d calls to list",
					      PROFILE_MAX_STEPS, PROFILE_MAX_CALLS),
				    "take a part of the result with -filter or -time-filter");
	profile_sequence_sort(sequence, NULL);
	return error;
}

void profile_sequence_deinit(struct profile_sequence *sequence)
{
	vector_deinit(&sequence->steps);
	dict_deinit(&sequence->threads);
	pool_deinit(&sequence->frames);
	call_tree_deinit(&sequence->calls);
}
