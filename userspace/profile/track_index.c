// SPDX-License-Identifier: GPL-2.0-only
#include "profile/track_index.h"

#include "profile/track.h"

#define MAX_HELD (16 << 20)
#define MAX_PAUSERS 65536

struct moment {
	uint64_t time;
	const struct profile_track_event *task;
};

struct timeline {
	VECTOR(struct moment) moments; /* of the thread's samples */
	VECTOR(struct profile_track_event) tasks;
};

void profile_track_index_deinit(struct profile_track_index *index)
{
	map_for_each(slot, &index->pausers)
		profile_extent_deinit(slot->value);
	map_for_each(slot, &index->threads) {
		struct timeline *timeline = slot->value;

		vector_deinit(&timeline->moments);
		vector_deinit(&timeline->tasks);
	}
	map_free_values(&index->pausers);
	map_free_values(&index->threads);
}

static void add_pause(void *context, const struct profile_track_event *task)
{
	struct profile_track_index *index = context;
	struct profile_extent *extent;

	if (task->kind != RESULT_TRACK_PROCESS_PAUSE)
		return;
	extent = map_obtain(&index->pausers, task->thread->pid, sizeof(*extent), MAX_PAUSERS);
	if (extent)
		profile_extent_add_pause(extent, task->begin, task->end + task->cut_end);
	index->incomplete |= !extent || extent->overflowed;
}

struct error *profile_track_find_pauses(struct profile *profile)
{
	struct profile_track_index *index = &profile->track;
	struct error *error = index->has_pauses ? profile_track_read(profile, add_pause, index) :
						  NULL;

	map_for_each(slot, &index->pausers)
		profile_extent_settle(slot->value, &(struct result_run){},
				      &(struct result_window){}, UINT64_MAX);
	return error;
}

bool profile_track_is_paused(const struct profile_track_index *index, uint32_t pid,
			     struct profile_range range)
{
	const struct profile_extent *extent = index->has_pauses ? map_get(&index->pausers, pid) :
								  NULL;

	range.end = MAX(range.end, range.begin + 1);
	return extent && profile_extent_paused(extent, range) == range.end - range.begin;
}

static uint64_t key_of(const struct profile_thread *thread)
{
	return (uint64_t)thread->pid << 32 | thread->tid;
}

static bool has_room(struct profile_track_index *index)
{
	index->incomplete |= index->held == MAX_HELD;
	return index->held < MAX_HELD && ++index->held;
}

static bool takes_samples(const struct profile_track_event *task)
{
	return task->kind == RESULT_TRACK_TASK || task->kind == RESULT_TRACK_OVERLAPPED;
}

static void add_timeline(void *context, const struct profile_track_event *task)
{
	struct profile_track_index *index = context;
	uint64_t key = key_of(task->thread);

	if (takes_samples(task) && !map_get(&index->threads, key) && has_room(index))
		map_put(&index->threads, key, xcalloc(1, sizeof(struct timeline)));
}

static void add_moment(void *context, const struct result_sample *sample)
{
	const struct profile_pass *pass = context;
	struct profile *profile = pass->profile;
	const struct profile_thread *thread = profile_pass_thread(pass, sample->thread);
	struct timeline *timeline = thread ? map_get(&profile->track.threads, key_of(thread)) :
					     NULL;

	if (timeline && has_room(&profile->track))
		vector_push(&timeline->moments, (struct moment){ profile_extent_offset(
							&profile->extent, sample->time) });
}

/* The first at or after @time, or NULL. */
static const struct moment *moment_from(const struct timeline *timeline, uint64_t time)
{
	size_t count = timeline ? timeline->moments.count : 0;
	size_t before = count_leading(i, count, timeline->moments.items[i].time < time);

	return before < count ? &timeline->moments.items[before] : NULL;
}

static bool lasts_past(const struct profile_track_event *task, uint64_t time)
{
	return time < task->end + task->cut_end;
}

static void keep_if_sampled(void *context, const struct profile_track_event *task)
{
	struct profile_track_index *index = context;
	struct timeline *timeline = map_get(&index->threads, key_of(task->thread));
	const struct moment *first = moment_from(timeline, task->begin);

	if (!first || !takes_samples(task) || !lasts_past(task, first->time) || !has_room(index))
		return;
	vector_push(&timeline->tasks, *task);
	timeline->tasks.items[timeline->tasks.count - 1].thread = NULL;
}

static int compare_tasks(const void *first, const void *second)
{
	const struct profile_track_event *a = first, *b = second;

	return ORDER(a->begin, b->begin) ?: ORDER(a->depth, b->depth) ?: ORDER(b->end, a->end);
}

/* Of @task and those around it, the first that is open at @time and lies above @depth. */
static const struct profile_track_event *still_open(const struct profile_track_event *task,
						    uint64_t time, uint64_t depth)
{
	while (task && (!lasts_past(task, time) || task->depth >= depth))
		task = task->outer;
	return task;
}

/* Overlapped tasks are chained like nested ones while this runs, but lie within no other. */
static void tie_moments(struct timeline *timeline)
{
	const struct profile_track_event *nested = NULL, *overlapped = NULL;
	size_t next = 0;

	vector_for_each(moment, &timeline->moments) {
		for (; next < timeline->tasks.count; next++) {
			struct profile_track_event *task = &timeline->tasks.items[next];
			bool nests = task->kind == RESULT_TRACK_TASK;

			if (task->begin > moment->time)
				break;
			task->outer = nests ? still_open(nested, task->begin,
							 MIN(task->depth, PROFILE_MAX_DEPTH)) :
					      overlapped;
			*(nests ? &nested : &overlapped) = task;
		}
		nested = still_open(nested, moment->time, UINT64_MAX);
		overlapped = still_open(overlapped, moment->time, UINT64_MAX);
		moment->task = nested ?: overlapped;
	}
	vector_for_each(task, &timeline->tasks)
		if (task->kind != RESULT_TRACK_TASK)
			task->outer = NULL;
}

static void build(struct profile *profile)
{
	struct profile_track_index *index = &profile->track;
	struct error *error = profile_track_read(profile, add_timeline, index);

	error = error ?:
			profile_pass_run(&(struct profile_pass){ profile },
					 (struct result_visitor){ .sample = add_moment });
	map_for_each(slot, &index->threads)
		vector_sort(&((struct timeline *)slot->value)->moments, order_u64);
	error = error ?: profile_track_read(profile, keep_if_sampled, index);
	index->built = true;
	index->incomplete |= error != NULL;
	error_destroy(error);
	map_for_each(slot, &index->threads) {
		struct timeline *timeline = slot->value;

		vector_sort(&timeline->tasks, compare_tasks);
		tie_moments(timeline);
	}
}

const struct profile_track_event *profile_track_task_of(const struct profile_sample *sample)
{
	struct profile *profile = sample->profile;
	const struct moment *moment;

	if (!profile || !profile->track.any)
		return sample->task;
	if (!profile->track.built)
		build(profile);
	moment = moment_from(map_get(&profile->track.threads, key_of(sample->thread)),
			     sample->time);
	return moment && moment->time == sample->time ? moment->task : NULL;
}
