// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/itt/itt.h"

#include "base/clock.h"
#include "cgroup/layout.h"
#include "procfs/proc.h"
#include "runtime/itt/program.h"
#include "runtime/jit/jit.h"

#define LEASE (5 * SECOND)
#define MAX_ATTACHED 1024
#define ROUND_BUDGET (1 << 18)
#define LAST_BUDGET (1 << 20)

struct itt {
	struct itt_round round;
	struct sampler *sampler; /* NULL until attach_all() */
	struct map programs; /* by pid */
	size_t attached_count;
	size_t released_count; /* since the last drain; each gets a smaller share of the work */
	uint32_t noted_segment;
	uint64_t busy_time; /* when a ring last filled fast */
	bool has_open; /* the last snapshot may have listed some */
	bool is_expected; /* a command that runsa starts will have the library */
};

static struct itt_round *share_out(struct itt *itt, size_t budget)
{
	itt->round.budget = (int64_t)(budget / MAX(itt->attached_count + itt->released_count, 1));
	return &itt->round;
}

static void forget(struct itt *itt, struct itt_program *program)
{
	map_remove(&itt->programs, program->announcement.pid);
	itt->attached_count -= program->shared != NULL;
	itt->released_count += program->shared != NULL;
	itt_program_deinit(program);
	free(program);
}

static void *create(struct feature_context *context)
{
	struct itt *itt = xcalloc(1, sizeof(*itt));

	itt->round.context = context;
	return itt;
}

static void destroy(void *state)
{
	struct itt *itt = state;

	map_for_each(slot, &itt->programs)
		itt_program_deinit(slot->value);
	map_free_values(&itt->programs);
	strings_deinit(&itt->round.notes);
	free(itt);
}

/* What it still has open is cut at @time. */
static void release(struct itt *itt, struct itt_program *program, uint64_t time)
{
	uint64_t now = itt->round.now;

	if (program->shared && itt->round.start) {
		itt->round.now = time;
		itt_program_read_code(program, share_out(itt, LAST_BUDGET));
		if (itt->round.budget <= 0)
			itt_program_note(program, &itt->round,
					 "not all of its generated code could be read in time, so "
					 "names may be missing or out of date");
		itt_program_snapshot(program, share_out(itt, LAST_BUDGET), true);
		itt->round.now = now;
	}
	forget(itt, program);
}

static void find_cgroup(struct itt *itt, struct itt_program *program, uint64_t sampled)
{
	const struct cgroup_tree *tree = containers_tree(itt->round.context->containers);
	uint32_t pid = program->announcement.pid;
	const struct process *process = map_get(&itt->round.context->tasks->processes, pid);

	free(program->cgroup_path);
	program->cgroup_path = cgroup_tree_path_of(tree, (pid_t)pid);
	program->cgroup = sampled;
	if (!program->cgroup && program->cgroup_path)
		program->cgroup = cgroup_tree_id(tree, program->cgroup_path);
	if (!program->cgroup && process)
		program->cgroup = process->cgroup;
}

/* Only where cgroups are chosen does the sideband tell of processes that are no targets. */
static bool is_target(struct itt *itt, struct itt_program *program)
{
	const struct sampdrv_mapping *mapping = &program->announcement;
	const struct thread *thread = map_get(&itt->round.context->tasks->threads, mapping->tid);

	if (!itt->round.context->request->by_cgroup ||
	    mapping->header.flags & SAMPDRV_MAPPING_TARGET)
		return true;
	if (thread && thread->cgroup && thread->cgroup != program->cgroup)
		find_cgroup(itt, program, thread->cgroup);
	return family_has(&itt->round.context->family, mapping->pid) ||
	       (program->cgroup_path &&
		cgroup_paths_cover(containers_selected(itt->round.context->containers),
				   program->cgroup_path));
}

/*
 * Of a process that is gone, only its shared buffer's birth shows whether it had a time namespace.
 */
static int64_t find_offset(const struct itt_program *program)
{
	uint64_t birth = itt_peek(program->shared->common.header.birth);
	int64_t step = (int64_t)(birth - program->announcement.time);
	int64_t offset = proc_clock_offset(program->announcement.pid);
	struct proc_task task;

	if (offset || !program->is_new ||
	    (proc_read_task(program->announcement.pid, &task) && task.has_memory))
		return offset;
	return step > 0 || step < -(int64_t)ITT_FIRST_LEASE ? step : 0;
}

static void renew_lease(struct itt *itt, struct itt_program *program, bool expects_awake)
{
	uint64_t now = proc_records_now();
	bool was_awake = itt_shared_lease(program->shared, now + LEASE + program->offset);

	if (!was_awake && itt->round.start)
		program->since = now;
	if (!was_awake && expects_awake && !program->noted_gap) {
		program->noted_gap = true;
		itt_program_note(program, &itt->round,
				 "it went dormant while runsa was held up, so tasks are missing");
	}
}

/* A process has one try, however many shared buffers it announces. */
static void attach(struct itt *itt, struct itt_program *program)
{
	struct sampler *sampler = itt->sampler;
	uint32_t handle = program->announcement.handle;
	AUTO_CLOSE int held = handle ? sampler->operations->take_file(sampler, handle, false) : -1;
	const char *problem = "too many processes have tasks at once";

	if (itt->attached_count < MAX_ATTACHED)
		program->shared = itt_shared_attach(&program->announcement, held, &program->file,
						    &problem);
	if (!program->shared) {
		program->is_broken = true;
		itt_program_note(program, &itt->round, "its tasks are missing: %s", problem);
		return;
	}
	itt->attached_count++;
	program->offset = find_offset(program);
	if (!program->is_new)
		itt_program_skip(program);
	renew_lease(itt, program, program->is_new);
}

static void attach_targets(struct itt *itt)
{
	map_for_each(slot, &itt->programs) {
		struct itt_program *program = slot->value;

		if (!program->shared && !program->is_broken && is_target(itt, program))
			attach(itt, program);
	}
}

static void add_program(struct itt *itt, const struct sampdrv_mapping *mapping)
{
	struct itt_program *program = xcalloc(1, sizeof(*program));

	program->announcement = *mapping;
	program->is_new = itt->sampler != NULL;
	find_cgroup(itt, program, 0);
	map_put(&itt->programs, mapping->pid, program);
	if (itt->sampler && is_target(itt, program))
		attach(itt, program);
}

static void notice_shared(struct itt *itt, const struct sampdrv_mapping *mapping)
{
	struct itt_program *known = map_get(&itt->programs, mapping->pid);

	if (known && known->announcement.address_space != mapping->address_space &&
	    known->announcement.inode != mapping->inode)
		release(itt, steal(known), mapping->time);
	if (!known)
		add_program(itt, mapping);
	else if (known->announcement.inode != mapping->inode && known->shared)
		itt_program_note(known, &itt->round,
				 "it has loaded two copies of the library, and only one is read");
}

static bool notice(void *state, const struct sampdrv_record *record)
{
	struct itt *itt = state;
	const struct sampdrv_task *task = (const void *)record;
	struct itt_program *program;

	if (record->type == SAMPDRV_RECORD_MAPPING && itt_is_announcement((const void *)record)) {
		notice_shared(itt, (const void *)record);
		return true;
	}
	if (record->type != SAMPDRV_RECORD_EXIT && record->type != SAMPDRV_RECORD_EXEC &&
	    (record->type != SAMPDRV_RECORD_FORK || task->tid != task->pid))
		return false;
	program = map_get(&itt->programs, task->pid);
	if (program && record->type == SAMPDRV_RECORD_EXIT)
		program->exit_time = task->time;
	else if (program && task->time > program->announcement.time)
		release(itt, program,
			record->type == SAMPDRV_RECORD_FORK ? program->exit_time ?: task->time :
							      task->time);
	return false;
}

/* This comes before the sampler starts, so that no span of the collection is missed. */
static struct error *attach_all(void *state)
{
	struct itt *itt = state;

	itt->sampler = itt->round.context->sampler;
	itt->round.jit = features_find(itt->round.context, &jit_feature);
	itt->is_expected = getenv("INTEL_LIBITTNOTIFY64") || getenv("INTEL_JIT_PROFILER64");
	attach_targets(itt);
	return NULL;
}

static void tick(void *state)
{
	struct itt *itt = state;

	itt->released_count = 0;
	if (!itt->programs.count)
		return;
	itt->round.now = itt->sampler->time;
	itt->round.is_busy = false;
	attach_targets(itt);
	map_for_each(slot, &itt->programs) {
		struct itt_program *program = slot->value;

		if (!program->shared || program->is_broken)
			continue;
		itt_program_look_for_resume(program, &itt->round);
		renew_lease(itt, program, true);
		itt_program_read_code(program, share_out(itt, ROUND_BUDGET));
		itt->round.is_busy |= itt->round.budget <= 0;
		itt_program_drain(program, share_out(itt, ROUND_BUDGET));
	}
	if (itt->round.is_busy)
		itt->busy_time = itt->round.now;
}

static void watch(void *state, struct loop *loop)
{
	const struct itt *itt = state;
	bool is_busy = itt->round.context->awaits_resume ||
		       itt->round.now - itt->busy_time < SECOND;

	if (itt->is_expected || (itt->attached_count && is_busy))
		loop_wake_within(loop, SAMPLER_FAST_DRAIN_INTERVAL);
}

static void release_ended(struct itt *itt, bool all)
{
	map_for_each(slot, &itt->round.context->tasks->threads) {
		const struct thread *thread = slot->value;
		struct itt_program *program = map_get(&itt->programs, thread->process->pid);

		if (program && !thread->exit_time)
			program->is_alive = true;
	}
	map_for_each_safe(slot, &itt->programs) {
		struct itt_program *program = slot->value;

		if (!program->is_alive)
			release(itt, program, program->exit_time ?: itt->round.now);
		else if (all)
			release(itt, program, itt->round.now);
		else
			program->is_alive = false;
	}
}

/* Any segment may come to be a flight recorder's first. */
static void write_notes(struct itt *itt, struct result_writer *writer)
{
	vector_for_each(note, &itt->round.notes)
		result_add_note(writer, *note);
	strings_deinit(&itt->round.notes);
	if (itt->noted_segment == writer->segment)
		return;
	itt->noted_segment = writer->segment;
	map_for_each(slot, &itt->programs)
		if (((struct itt_program *)slot->value)->failure_note)
			result_add_note(writer, ((struct itt_program *)slot->value)->failure_note);
}

/* Lists the spans that are open, and lets go of programs that have ended. */
static void save(void *state, bool is_urgent)
{
	struct itt *itt = state;
	struct result_writer *writer = itt->round.context->writer;

	(void)is_urgent;
	if (itt->programs.count) {
		itt->round.now = itt->sampler->time;
		release_ended(itt, false);
	}
	if (itt->has_open || itt->attached_count || itt->round.lost)
		result_begin_open_events(writer, MIN(itt->round.lost, UINT64_C(1) << 56));
	itt->round.lost = 0;
	itt->has_open = itt->attached_count;
	map_for_each(slot, &itt->programs)
		if (((struct itt_program *)slot->value)->shared)
			itt_program_snapshot(slot->value, share_out(itt, ROUND_BUDGET), false);
	write_notes(itt, writer);
}

static void change(void *state, enum collection_change change)
{
	struct itt *itt = state;
	uint64_t time = itt->round.context->sampler->time;

	if (change == COLLECTION_BEGUN) {
		itt->round.start = itt->round.now = itt->round.context->start_time;
	} else if (change == COLLECTION_PAUSED) {
		itt->round.quiet_begin = time;
		itt->round.quiet_end = UINT64_MAX;
	} else if (change == COLLECTION_RESUMED) {
		itt->round.quiet_end = MIN(itt->round.quiet_end, time);
	}
}

static void stop(void *state)
{
	tick(state);
	release_ended(state, true);
}

const struct feature itt_feature = {
	.create = create,
	.destroy = destroy,
	.attach = attach_all,
	.change = change,
	.sideband = notice,
	.watch = watch,
	.tick = tick,
	.stop = stop,
	.save = save,
};
