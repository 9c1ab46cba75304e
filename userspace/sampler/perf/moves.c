// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/moves.h"

#include "base/clock.h"
#include "process/tasks.h"
#include "procfs/proc.h"
#include "sampler/perf/maps.h"

/* Checks take at most 1/200 of a CPU, and ten times as much in waiting for the worker. */
#define CHECKING_PART 200
#define WAITING_DISCOUNT 10
#define LONGEST_CHECK (5 * MILLISECOND) /* a longer one was probably preempted */
#define MOST_SAVED (10 * SECOND)

#define ROUTINE_PART 8 /* of the time since a file was mapped */
#define LONGEST_ROUTINE_INTERVAL SECOND
#define STUCK_PAUSE (60 * SECOND)
#define IDLE_LIFE (2 * SECOND)

struct watched_space {
	struct space *space; /* a reference to the sink's */
	uint64_t version; /* of that, as last checked */
	uint64_t checked_time; /* samples up to then need no newer look at the process */
	uint64_t read_time; /* when the last read of its mappings began */
	uint32_t tid; /* through which it was last seen, or 0 */
	struct proc_sizes sizes;
	uint64_t surplus; /* of the records' sum over the kernel's count, when both were right */
	struct proc_maps maps; /* as of `checked_time`, or empty */
	struct space *unmapped; /* files' code that the sink has and the process had not; or NULL */
	bool has_withdrawn; /* code from the sink, which `maps` is yet to replace */
};

static void destroy(struct watched_space *watched)
{
	space_put(watched->space);
	space_put(watched->unmapped);
	proc_maps_deinit(&watched->maps);
	cleanup_close(&watched->sizes.statm);
	free(watched);
}

static struct watched_space *find(struct perf_moves *moves, const struct sampdrv_sample *sample,
				  struct tasks *tasks)
{
	struct watched_space *watched = map_obtain(&moves->spaces, sample->address_space,
						   sizeof(*watched), SIZE_MAX);

	if (watched->space)
		return watched;
	watched->space = tasks_space(tasks, sample->address_space, sample->time);
	watched->space->references++;
	watched->sizes.statm = -1;
	return watched;
}

static bool is_stray(const struct watched_space *watched, const struct sampdrv_sample *sample)
{
	return !(sample->header.flags & SAMPDRV_SAMPLE_KERNEL) &&
	       (!space_find(watched->space, sample->ip) ||
		(watched->unmapped && space_find(watched->unmapped, sample->ip)));
}

/* Another thread stands in for a main thread that has exited. */
static void read_sizes(struct watched_space *watched, const struct sampdrv_sample *sample)
{
	const uint32_t tids[] = { watched->tid, sample->pid, sample->tid };

	if (!watched->tid)
		cleanup_close(&watched->sizes.statm);
	watched->tid = 0;
	for (size_t i = 0; i < ARRAY_SIZE(tids) && !watched->tid; i++)
		if (tids[i] && proc_update_sizes(tids[i], &watched->sizes))
			watched->tid = tids[i];
}

/* A process that is just starting has mapped more than its records have told so far. */
static bool has_other_size(const struct perf_moves *moves, const struct watched_space *watched,
			   uint32_t pid)
{
	uint64_t missing = watched->sizes.code + watched->surplus - space_size(watched->space);
	CLEANUP(space_cleanup)
	struct space *unread = missing ? perf_unread_mappings(moves->rings, pid) : NULL;

	return unread && space_size(unread) != missing;
}

/*
 * Code can also trade places, which changes no size. Programs move theirs just after loading it, if
 * at all. Half of the savings are kept for reads that have a cause.
 */
static bool is_routine_due(const struct perf_moves *moves, const struct watched_space *watched)
{
	uint64_t time = watched->checked_time, age = time - watched->space->load_time;

	return moves->paid_until + MOST_SAVED / 2 <= time &&
	       time - watched->read_time >= MIN(age / ROUTINE_PART, LONGEST_ROUTINE_INTERVAL);
}

/* Returns how long it waited. */
static uint64_t read_maps(struct perf_moves *moves, struct watched_space *watched)
{
	watched->read_time = proc_records_now();
	if (!maps_reader_read(&moves->reader, watched->tid, &watched->maps, &watched->checked_time))
		watched->checked_time = watched->read_time + STUCK_PAUSE;
	if (!watched->maps.count)
		watched->tid = 0;
	return proc_records_now() - watched->read_time;
}

/* What has been withdrawn is replaced only for samples that are later than the mappings. */
static void apply_maps(struct perf_moves *moves, struct watched_space *watched,
		       const struct sampdrv_sample *sample, struct record_sink *sink)
{
	CLEANUP(space_cleanup)
	struct space *unread = perf_unread_mappings(moves->rings, sample->pid);
	struct maps_update update = {
		.model = { .time = sample->time,
			   .address_space = sample->address_space,
			   .pid = sample->pid,
			   .tid = watched->tid },
		.space = watched->space,
		.maps = &watched->maps,
		.unread = unread,
		.sink = sink,
		.may_add_files = !watched->has_withdrawn,
	};

	if (!unread)
		return;
	watched->has_withdrawn |= maps_update_apply(&update);
	watched->surplus = space_size(watched->space) + space_size(unread) - watched->sizes.code;
	space_put(watched->unmapped);
	watched->unmapped = maps_find_unmapped(&watched->maps, watched->space);
}

static void drop_maps(struct perf_moves *moves, struct watched_space *watched,
		      const struct sampdrv_sample *sample, struct record_sink *sink)
{
	if (watched->has_withdrawn) {
		watched->has_withdrawn = false;
		if (watched->maps.count)
			apply_maps(moves, watched, sample, sink);
	}
	proc_maps_deinit(&watched->maps);
}

static bool wants_maps(const struct perf_moves *moves, const struct watched_space *watched,
		       const struct sampdrv_sample *sample)
{
	return watched->tid && !watched->maps.count &&
	       (is_stray(watched, sample) || watched->sizes.has_lost_file_pages ||
		has_other_size(moves, watched, sample->pid) || is_routine_due(moves, watched));
}

static __attribute__((noinline)) void check(struct perf_moves *moves, struct watched_space *watched,
					    const struct sampdrv_sample *sample,
					    struct record_sink *sink)
{
	uint64_t began = proc_records_now(), waited = 0, cost;
	bool is_new_period = sample->time > watched->checked_time;

	/* A record that is newer than the mappings must not be undone by them. */
	if (watched->space->map_time > watched->read_time)
		proc_maps_deinit(&watched->maps);
	if (is_new_period) {
		drop_maps(moves, watched, sample, sink);
		watched->checked_time = began;
	}
	if (began < moves->paid_until) {
		watched->tid = watched->maps.count ? watched->tid : 0;
		return;
	}
	if (is_new_period)
		read_sizes(watched, sample);
	if (wants_maps(moves, watched, sample))
		waited = read_maps(moves, watched);
	if (watched->maps.count)
		apply_maps(moves, watched, sample, sink);
	cost = MIN(proc_records_now() - began - waited, LONGEST_CHECK) + waited / WAITING_DISCOUNT;
	moves->paid_until = MAX(moves->paid_until, began - MIN(began, MOST_SAVED)) +
			    cost * CHECKING_PART;
}

void perf_moves_check(struct perf_moves *moves, const struct sampdrv_sample *sample,
		      struct record_sink *sink)
{
	struct watched_space *watched = moves->last;

	if (unlikely(!watched || watched->space->id != sample->address_space))
		watched = moves->last = find(moves, sample, sink->tasks);
	if (likely(sample->time <= watched->checked_time &&
		   watched->version == watched->space->version &&
		   (!watched->tid || watched->maps.count || !is_stray(watched, sample))))
		return;
	check(moves, watched, sample, sink);
	watched->version = watched->space->version;
}

void perf_moves_forget(struct perf_moves *moves, uint64_t time)
{
	map_for_each_safe(slot, &moves->spaces)
		if (((struct watched_space *)slot->value)->checked_time + IDLE_LIFE < time)
			destroy(map_remove(&moves->spaces, slot->key));
	moves->last = NULL;
}

void perf_moves_deinit(struct perf_moves *moves)
{
	map_for_each(slot, &moves->spaces)
		destroy(slot->value);
	map_deinit(&moves->spaces);
	worker_deinit(&moves->reader, WORKER_GRACE);
}
