// SPDX-License-Identifier: GPL-2.0-only
#include "query/sequence.h"

#include "schedule/schedule.h"

/* A stack's serial is of no use after its segment, so the memory of placed ones is kept short. */
#define MAX_PLACED (1 << 20)

struct builder {
	struct profile_sequence *sequence;
	struct profile_code *code;
	struct pool steps;
	struct pool placed; /* stacks */
	VECTOR(uint32_t) placed_calls;
	bool overflowed;
};

static uint32_t enter(struct builder *builder, uint32_t caller, struct profile_place place)
{
	struct profile_sequence *sequence = builder->sequence;
	struct profile_call call = { caller };

	if (sequence->by_function)
		place = (struct profile_place){ place.function, .inlined = place.inlined };
	place.function->module->in_tree = true;
	call.frame = pool_intern(&sequence->frames, &place, sizeof(place), NULL);
	builder->overflowed |= pool_count(&sequence->calls) > PROFILE_MAX_CALLS;
	return pool_intern(&sequence->calls, &call, sizeof(call), NULL);
}

static uint32_t enter_label(struct builder *builder, uint32_t caller, const char *name)
{
	return enter(builder, caller,
		     (struct profile_place){ profile_code_label(builder->code, name) });
}

static uint32_t enter_source(struct builder *builder, uint32_t caller, struct profile_place place,
			     const struct profile_source *source)
{
	if (source && source->caller) {
		caller = enter_source(builder, caller, place, source->caller);
		place.function = source->function;
		place.inlined = 1;
	}
	place.file = source ? source->file : NULL;
	place.line = source ? source->line : 0;
	return enter(builder, caller, place);
}

static uint32_t enter_frame(struct builder *builder, uint32_t caller,
			    const struct profile_stack *stack, size_t index, bool alone)
{
	const struct result_frame *recorded = &stack->frames[index];
	struct profile_frame frame = profile_stack_frame(builder->code, stack, index);

	while (alone && frame.source && frame.source->caller)
		frame.source = frame.source->caller;
	return enter_source(
		builder, caller,
		(struct profile_place){ frame.function,
					.offset = profile_code_offset(builder->code, recorded) },
		frame.source);
}

/* The stacks of waits have no serials, but last for the whole replay. */
static uint32_t place(struct builder *builder, const struct profile_stack *stack)
{
	uint64_t key = builder->sequence->waits ? (uintptr_t)stack : stack->serial;
	const char *root = profile_endings[stack->ending].root;
	bool added;
	uint32_t number = pool_intern(&builder->placed, &key, sizeof(key), &added), call = 0;

	if (!added)
		return builder->placed_calls.items[number];
	vector_push(&builder->placed_calls, 0);
	if (stack->callers)
		call = place(builder, stack->callers);
	else if (root)
		call = enter_label(builder, 0, root);
	for (size_t i = stack->depth; i-- && !builder->overflowed;)
		call = enter_frame(builder, call, stack, i,
				   stack->ending == RESULT_STACK_LEAF_ONLY ||
					   builder->sequence->without_inlined);
	builder->placed_calls.items[number] = call;
	return call;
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
	bool added;
	uint32_t number = pool_intern(&sequence->thread_keys, key, sizeof(key), &added);

	if (added)
		vector_push(&sequence->threads, *thread);
	return number;
}

/* Returns whether there was an earlier step to add it to. */
static bool merge(struct builder *builder, const struct profile_step *step)
{
	const uint32_t key[] = { step->thread, step->call, step->event };
	bool added;
	uint32_t number = pool_intern(&builder->steps, key, sizeof(key), &added);
	struct profile_step *earlier;

	if (added)
		return false;
	earlier = &builder->sequence->steps.items[number];
	earlier->weight = profile_add_weights(earlier->weight, step->weight);
	earlier->events = profile_add_weights(earlier->events, step->events);
	builder->overflowed |= __builtin_add_overflow(earlier->samples, step->samples,
						      &earlier->samples);
	return true;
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

	if (!sequence->merged || !merge(builder, &step))
		vector_push(&sequence->steps, step);
	builder->overflowed |= sequence->steps.count > PROFILE_MAX_STEPS;
}

static void add_sample(void *context, const struct profile_sample *sample)
{
	struct builder *builder = context;
	const struct profile_sequence *sequence = builder->sequence;

	if (builder->overflowed ||
	    (!sequence->all_events && sample->event != sequence->metrics.lead))
		return;
	if (pool_count(&builder->placed) > MAX_PLACED) {
		pool_deinit(&builder->placed);
		builder->placed_calls.count = 0;
	}
	add_step(builder, sample, place(builder, sample->stack));
}

static void add_wait(void *context, const struct profile_sample *sample)
{
	struct builder *builder = context;
	char cause[32];

	if (builder->overflowed)
		return;
	snprintf(cause, sizeof(cause), "[%s]", profile_causes[sample->wait->cause].name);
	add_step(builder, sample,
		 enter_label(builder, sample->wait->stack ? place(builder, sample->stack) : 0,
			     cause));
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
		qsort_r(steps, sequence->steps.count, sizeof(*steps), compare_steps, (void *)ranks);
}

static struct error *replay(struct builder *builder, const struct profile_filter *filter)
{
	static const struct profile_schedule_visitor visitor = { add_wait, .wants_stacks = true };
	struct profile_sequence *sequence = builder->sequence;
	struct profile_filter through = *filter;

	through.scope = FILTER_STACKS;
	if (!sequence->without_inlined && (sequence->profile->has_stacks || !sequence->by_function))
		profile_code_want_sources(builder->code);
	if (sequence->waits)
		return profile_schedule_replay(sequence->profile, &through, &visitor, builder);
	return profile_replay(sequence->profile, &through, add_sample, builder);
}

struct error *profile_sequence_build(struct profile_sequence *sequence, struct profile *profile,
				     const struct profile_filter *filter)
{
	struct builder builder = { sequence, &profile->code };
	struct error *error;

	sequence->profile = profile;
	profile_metrics_init(&sequence->metrics, profile);
	pool_intern(&sequence->calls, &(struct profile_call){ 0, UINT32_MAX },
		    sizeof(struct profile_call), NULL);
	error = replay(&builder, filter);
	pool_deinit(&builder.steps);
	pool_deinit(&builder.placed);
	vector_deinit(&builder.placed_calls);
	if (!error && builder.overflowed)
		return error_remedy(error_new("there are more than %d samples or %d calls to list",
					      PROFILE_MAX_STEPS, PROFILE_MAX_CALLS),
				    "take a part of the result with -filter or -time-filter");
	profile_sequence_sort(sequence, NULL);
	return error;
}

void profile_sequence_deinit(struct profile_sequence *sequence)
{
	vector_deinit(&sequence->steps);
	vector_deinit(&sequence->threads);
	pool_deinit(&sequence->thread_keys);
	pool_deinit(&sequence->frames);
	pool_deinit(&sequence->calls);
}
