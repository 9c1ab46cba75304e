// SPDX-License-Identifier: GPL-2.0-only
#include "export/lanes.h"

#include <math.h>

#include "profile/track.h"
#include "schedule/schedule.h"

static void add_stretch(struct export_lanes *lanes, const struct profile_thread *thread,
			struct export_stretch stretch)
{
	lanes->overflowed |= lanes->stretches.count >= PROFILE_MAX_STEPS;
	if (lanes->overflowed)
		return;
	stretch.thread = profile_sequence_thread(&lanes->sequence, thread);
	vector_push(&lanes->stretches, stretch);
}

static void add_wait(void *lanes, const struct profile_sample *sample)
{
	const struct profile_wait *wait = sample->wait;

	add_stretch(lanes, sample->thread,
		    (struct export_stretch){ { sample->time, sample->time + sample->weight },
					     profile_causes[wait->cause].name,
					     wait->stack ? sample->stack->leaf.function->name : "",
					     "",
					     .kind = STRETCH_WAIT });
}

/* JSON has no other numbers than finite ones. */
static void add_task(void *context, const struct profile_track_event *task)
{
	struct export_lanes *lanes = context;
	const enum result_shape shape = profile_track_shape(task->kind);

	if (!lanes->overflowed && (shape != RESULT_SHAPE_COUNTER || isfinite(task->value)))
		add_stretch(lanes, task->thread,
			    (struct export_stretch){
				    { task->begin, task->end },
				    task->name,
				    task->domain,
				    profile_track_arguments(lanes->sequence.query->profile, task),
				    task->value,
				    task->depth,
				    .kind = (enum export_stretch_kind)shape });
}

static struct error *find_stretches(struct export_lanes *lanes, struct profile_query *query)
{
	static const struct profile_schedule_visitor visitor = { add_wait, .wants_stacks = true };
	struct error *error = NULL;

	if (profile_query_has_waits(query))
		error = profile_schedule_replay(query, &visitor, lanes);
	error = error ?: profile_track_replay(query, add_task, lanes);
	if (error || !lanes->overflowed)
		return error;
	return error_remedy(error_new("there are more than %d waits and tasks to list",
				      PROFILE_MAX_STEPS),
			    "take a part of the result with -filter or -time-filter");
}

static int compare_lanes(const void *first, const void *second)
{
	const struct export_lane *a = first, *b = second;

	return ORDER(b->weight, a->weight) ?: ORDER(a->thread, b->thread);
}

static int compare_stretches(const void *first, const void *second, void *context)
{
	const struct export_stretch *a = first, *b = second;
	const uint32_t *ranks = context;
	int order = ORDER(ranks[a->thread], ranks[b->thread]) ?: ORDER(a->kind, b->kind);

	order = order ?: ORDER(a->time.begin, b->time.begin);
	return order ?: ORDER(b->time.end, a->time.end) ?: ORDER(a->depth, b->depth);
}

static void rank_lanes(struct export_lanes *lanes, uint32_t *ranks)
{
	const struct profile_sequence *sequence = &lanes->sequence;

	vector_reserve(&lanes->list, sequence->threads.count);
	vector_for_each(thread, &sequence->threads)
		vector_push(&lanes->list, (struct export_lane){ thread });
	vector_for_each(step, &sequence->steps) {
		struct export_lane *lane = &lanes->list.items[step->thread];

		lane->weight = profile_add_weights(lane->weight, step->weight);
	}
	vector_sort(&lanes->list, compare_lanes);
	vector_for_each(lane, &lanes->list)
		ranks[lane->thread - sequence->threads.items] = lane - lanes->list.items;
}

static void fill_lanes(struct export_lanes *lanes)
{
	AUTO_FREE uint32_t *ranks = xcalloc(lanes->sequence.threads.count, sizeof(*ranks));

	rank_lanes(lanes, ranks);
	profile_sequence_sort(&lanes->sequence, ranks);
	vector_sort_with(&lanes->stretches, compare_stretches, ranks);
	vector_for_each(step, &lanes->sequence.steps) {
		struct export_lane *lane = &lanes->list.items[ranks[step->thread]];

		lane->steps = step - lane->step_count++;
	}
	vector_for_each(stretch, &lanes->stretches) {
		struct export_lane *lane = &lanes->list.items[ranks[stretch->thread]];

		lane->stretches = stretch - lane->stretch_count++;
	}
}

/* Readers take 0 for no id. */
static uint32_t claim_id(struct export_lanes *lanes, struct map *taken, uint32_t id)
{
	return id && id < EXPORT_FIRST_SPARE_ID && !map_put(taken, id, lanes) ? id :
										lanes->spare_id++;
}

static void assign_ids(struct export_lanes *lanes)
{
	CLEANUP(map_deinit) struct map pids = {}, tids = {};
	DICT(uint32_t) processes = {};

	lanes->spare_id = EXPORT_FIRST_SPARE_ID;
	vector_for_each(lane, &lanes->list) {
		const struct profile_thread *thread = lane->thread;
		const uint64_t key[] = { thread->pid, (uintptr_t)thread->process_name,
					 (uintptr_t)thread->container };

		lane->pid = *dict_get(&processes, key, sizeof(key),
				      claim_id(lanes, &pids, thread->pid));
		lane->tid = claim_id(lanes, &tids, thread->tid);
	}
	dict_deinit(&processes);
}

struct error *export_lanes_build(struct export_lanes *lanes, struct profile_query *query)
{
	struct error *error = profile_sequence_build(&lanes->sequence, query);
	uint64_t period = query->metrics.lead_event->period;

	if (!error && lanes->with_stretches)
		error = find_stretches(lanes, query);
	if (error)
		return error;
	lanes->measure = export_measure_of(&lanes->sequence);
	lanes->interval = lanes->measure.frequency ? export_measure_peek(lanes->measure, period) :
						     0;
	lanes->interval = lanes->interval ?: MILLISECOND;
	fill_lanes(lanes);
	assign_ids(lanes);
	return NULL;
}

void export_lanes_deinit(struct export_lanes *lanes)
{
	vector_deinit(&lanes->list);
	vector_deinit(&lanes->stretches);
	profile_sequence_deinit(&lanes->sequence);
}

char *export_lane_process(const struct export_lane *lane)
{
	const struct profile_container *container = lane->thread->container;

	if (container == container->all->host)
		return xstrdup(lane->thread->process_name);
	return xasprintf("%s in %s", lane->thread->process_name, container->label);
}

uint64_t export_lane_began(const struct export_lanes *lanes, const struct export_lane *lane,
			   const struct profile_step *step)
{
	uint64_t length = lanes->measure.frequency ?
				  export_measure_peek(lanes->measure, step->weight) :
				  lanes->interval;

	if (step > lane->steps && step->time - step[-1].time <= length + length / 2)
		return step[-1].time;
	return step->time - MIN(length, step->time);
}
