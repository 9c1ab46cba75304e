// SPDX-License-Identifier: GPL-2.0-only
#include "base/clock.h"
#include "binary/text_compare.h"
#include "record/parts.h"

#define FINISH_TIMEOUT (120 * SECOND)
#define SWEEP_INTERVAL (2 * SECOND)

/* A task's first samples in a cgroup can come just before the record of its move. */
static char cgroup_defined, cgroup_unheard_of;

static void define_cgroup(struct recorder *recorder, uint64_t id)
{
	const struct result_cgroup *cgroup = containers_describe(recorder->context->containers, id);

	if (cgroup)
		result_add_cgroup(&recorder->writer, cgroup);
	map_put(&recorder->cgroups, id, cgroup ? &cgroup_defined : &cgroup_unheard_of);
}

uint32_t recorder_add_thread(struct recorder *recorder, const struct result_thread *thread)
{
	if (!map_get(&recorder->cgroups, thread->cgroup))
		define_cgroup(recorder, thread->cgroup);
	return result_add_thread(&recorder->writer, thread);
}

static bool holds(const struct sampdrv_mapping *mapping, uintptr_t address)
{
	return address >= mapping->start && address < mapping->end;
}

/*
 * A command is a copy of runsa until it is released. Runsa's own program and C library count if it
 * is sampled too: its work on copies of stacks would otherwise bring it ever more of them.
 */
static bool will_be_unwound(const struct recorder *recorder, const struct sampdrv_mapping *mapping)
{
	if (!recorder->context->request->stacks)
		return false;
	if (recorder->unreleased && mapping->pid == (uint32_t)recorder->unreleased->child)
		return preview_has(&recorder->unreleased->preview, mapping->start);
	return (mapping->header.flags & SAMPDRV_MAPPING_TARGET) ||
	       (mapping->pid == recorder->sampled_own_pid &&
		(holds(mapping, (uintptr_t)recorder_create) || holds(mapping, (uintptr_t)getpid)));
}

static void take_cgroup(struct recorder *recorder, const struct sampdrv_cgroup *cgroup)
{
	containers_learn(recorder->context->containers, cgroup);
	if (map_get(&recorder->cgroups, cgroup->id) == &cgroup_unheard_of)
		define_cgroup(recorder, cgroup->id);
}

/* Returns whether one of them has kept it for itself. */
static bool show_to_features(struct feature_context *context, const struct sampdrv_record *record)
{
	const struct sampdrv_task *task = (const void *)record;

	if (record->type == SAMPDRV_RECORD_FORK && task->pid == task->tid)
		family_notice_fork(&context->family, task->parent_pid, task->pid);
	features_for_each(joined, context, sideband)
		if (joined->feature->sideband(joined->state, record))
			return true;
	return false;
}

static void take_sideband(struct record_sink *sink, const struct sampdrv_record *record)
{
	struct recorder *recorder = container_of(sink, struct recorder, sink);
	const struct sampdrv_mapping *mapping = (const void *)record;
	bool is_taken = show_to_features(recorder->context, record);
	struct tasks *tasks = &recorder->tasks;

	tasks->last_thread = NULL;
	if (is_taken)
		return;
	if (record->type == SAMPDRV_RECORD_CGROUP)
		take_cgroup(recorder, (const void *)record);
	else
		tasks_apply(tasks, record);
	if (record->type == SAMPDRV_RECORD_MAPPING && will_be_unwound(recorder, mapping))
		unwinder_prefetch(&recorder->unwinder,
				  tasks_space(tasks, mapping->address_space, mapping->time),
				  mapping);
}

void recorder_create(struct feature_context *context)
{
	struct recorder *recorder = xcalloc(1, sizeof(*recorder));

	*recorder = (struct recorder){
		.sink = { recorder_take_sample, take_sideband, .tasks = &recorder->tasks },
		.context = context,
		.unreleased = context->targets,
		.writer.fd = -1,
		.text_copies = { &recorder->tasks, { text_compare_serve, context->directory } },
	};
	if (!request_has_targets(context->request) && context->sampler->operations->load_table)
		recorder->sampled_own_pid = getpid();
	context->recorder = recorder;
	context->sink = &recorder->sink;
	context->tasks = &recorder->tasks;
	context->contents = &recorder->contents;
	context->writer = &recorder->writer;
	tasks_init(&recorder->tasks);
	contents_init(&recorder->contents, context);
	stacks_init(&recorder->stacks, &recorder->contents);
	unwinder_init(&recorder->unwinder, &recorder->contents, context->directory);
}

void recorder_destroy(struct recorder *recorder)
{
	if (!recorder)
		return;
	backlog_deinit(&recorder->backlog);
	copier_deinit(&recorder->text_copies.comparer);
	unwinder_deinit(&recorder->unwinder);
	stacks_deinit(&recorder->stacks);
	contents_deinit(&recorder->contents);
	result_writer_deinit(&recorder->writer);
	tasks_deinit(&recorder->tasks);
	map_deinit(&recorder->cgroups);
	map_free_values(&recorder->renumbered);
	free(recorder);
}

static void watch(void *state, struct loop *loop)
{
	const struct recorder *recorder = state;

	loop_watch(loop, worker_fd(&recorder->contents.copiers[LANE_FILES].worker));
	loop_watch(loop, worker_fd(&recorder->text_copies.comparer.worker));
	unwinder_watch(&recorder->unwinder, loop);
}

void recorder_prepare(struct recorder *recorder, struct loop *loop, uint64_t timeout)
{
	uint64_t deadline = clock_now() + timeout;

	recorder->contents.sampler = recorder->context->sampler;
	do {
		unwinder_collect(&recorder->unwinder);
		if (!unwinder_is_compiling(&recorder->unwinder) || clock_now() >= deadline)
			return;
		unwinder_watch(&recorder->unwinder, loop);
		loop_wake_at(loop, deadline);
	} while (!loop_wait(loop));
}

void recorder_begin(struct recorder *recorder, const struct result_run *run)
{
	recorder->contents.sampler = recorder->context->sampler;
	recorder->unreleased = NULL;
	for (size_t i = 0; i < run->event_count; i++)
		if (!(run->events[i].flags & RESULT_EVENT_KERNEL))
			recorder->stacks.user_events |= 1U << i;
	result_writer_init(&recorder->writer, recorder->context->directory, run);
	recorder->sweep_time = run->start_time;
	unwinder_collect(&recorder->unwinder);
}

/* Returns whether the result still waits for a worker. */
static bool collect_from_workers(struct recorder *recorder)
{
	while (unwinder_collect(&recorder->unwinder) || text_copies_collect(&recorder->text_copies))
		recorder_resume_samples(recorder);
	return contents_collect(&recorder->contents) || recorder->backlog.used;
}

static void note_crowding(struct recorder *recorder)
{
	if (!recorder->tasks.is_crowded || recorder->crowded_segment == recorder->writer.segment)
		return;
	recorder->crowded_segment = recorder->writer.segment;
	result_add_note(&recorder->writer, "a process has mapped code in more places than runsa "
					   "keeps, so some of its samples may be [unknown]");
}

static void tick(void *state)
{
	struct recorder *recorder = state;
	uint64_t time = recorder->context->sampler->time;
	bool sweeps = time - recorder->sweep_time >= SWEEP_INTERVAL;

	recorder->tasks.last_thread = NULL;
	if (sweeps) {
		recorder->sweep_time = time;
		tasks_sweep(&recorder->tasks, time);
		live_walker_sweep(&recorder->unwinder.live);
		file_tables_sweep(&recorder->unwinder.tables);
	}
	note_crowding(recorder);
	contents_follow_kernel(&recorder->contents, sweeps);
	collect_from_workers(recorder);
}

/* Has every job that a worker has not done yet fail at once. */
static void stop_waiting(struct recorder *recorder)
{
	for (size_t lane = 0; lane < LANE_COUNT; lane++)
		recorder->contents.copiers[lane].out_of_time = true;
	recorder->text_copies.comparer.out_of_time = true;
	for (size_t i = 0; i < COMPILER_COUNT; i++)
		recorder->unwinder.compilers[i].out_of_time = true;
}

static void finish(void *state, struct loop *loop)
{
	struct recorder *recorder = state;
	uint64_t began = clock_now();

	recorder->contents.sampler = NULL;
	contents_follow_kernel(&recorder->contents, true);
	while (collect_from_workers(recorder)) {
		result_writer_flush(&recorder->writer);
		watch(recorder, loop);
		loop_watch(loop, worker_fd(&recorder->contents.copiers[LANE_KERNEL].worker));
		if (loop_wait_or_give_up(loop, began, FINISH_TIMEOUT))
			stop_waiting(recorder);
	}
	result_writer_flush(&recorder->writer);
}

static void *join(struct feature_context *context)
{
	return context->recorder;
}

const struct feature recorder_feature = {
	.create = join,
	.watch = watch,
	.tick = tick,
	.stop = tick,
	.finish = finish,
};

void recorder_next_segment(struct recorder *recorder)
{
	recorder->tasks.last_thread = NULL;
	result_writer_next_segment(&recorder->writer);
	map_deinit(&recorder->cgroups);
	map_free_values(&recorder->renumbered);
	stacks_forget(&recorder->stacks);
}

bool recorder_has_backlog(const struct recorder *recorder)
{
	return recorder->backlog.used;
}

bool recorder_awaits_workers(const struct recorder *recorder)
{
	return recorder->backlog.used || recorder->contents.copiers[LANE_FILES].jobs.count ||
	       recorder->contents.copiers[LANE_KERNEL].jobs.count;
}

bool recorder_has_failed(const struct recorder *recorder)
{
	return recorder->writer.error || contents_failure(&recorder->contents);
}

struct error *recorder_take_error(struct recorder *recorder)
{
	if (recorder->writer.error || !contents_failure(&recorder->contents))
		return steal(recorder->writer.error);
	return error_errno(contents_failure(&recorder->contents), "cannot write to the result '%s'",
			   recorder->writer.directory->path);
}
