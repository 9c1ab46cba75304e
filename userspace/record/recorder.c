// SPDX-License-Identifier: GPL-2.0-only
#include "record/recorder.h"

#include <poll.h>

#include "base/clock.h"

#define FINISH_PATIENCE (120 * SECOND)
#define SWEEP_INTERVAL (2 * SECOND)

/* A task's first samples in a cgroup can come just before the record of its move. */
static char cgroup_defined, cgroup_unheard_of;

static void define_cgroup(struct recorder *recorder, uint64_t id)
{
	const struct result_cgroup *cgroup = containers_describe(recorder->containers, id);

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

static __attribute__((noinline)) void define_thread(struct recorder *recorder,
						    struct thread *thread, uint64_t cgroup)
{
	const struct process *process = thread->process;

	thread->segment = recorder->writer.segment;
	thread->process_renamings = process->renamings;
	thread->cgroup = cgroup;
	thread->number = recorder_add_thread(
		recorder, &(struct result_thread){ process->pid, thread->tid, process->inner_pid,
						   thread->inner_tid, cgroup, process->name,
						   thread_name(thread) });
}

static inline __attribute__((always_inline)) struct thread *find_thread(
	struct recorder *recorder, const struct sampdrv_sample *sample)
{
	struct thread *thread = recorder->last_thread;

	if (likely(thread && thread->tid == sample->tid && thread->cgroup == sample->cgroup))
		return thread;
	thread = tasks_thread(&recorder->tasks, sample->pid, sample->tid);
	if (thread->segment != recorder->writer.segment || thread->cgroup != sample->cgroup ||
	    thread->process_renamings != thread->process->renamings)
		define_thread(recorder, thread, sample->cgroup);
	accounts_notice_sample(&recorder->accounts, thread->process, sample->cgroup);
	recorder->last_thread = thread;
	return thread;
}

static inline struct space *find_space(struct recorder *recorder, struct thread *thread,
				       const struct sampdrv_sample *sample)
{
	if ((sample->header.flags & SAMPDRV_SAMPLE_KERNEL) && !sample->user_depth)
		return NULL;
	if (unlikely(!thread->space || thread->space->id != sample->address_space))
		thread->space = tasks_space(&recorder->tasks, sample->address_space, sample->time);
	return thread->space;
}

static inline __attribute__((always_inline)) void add_sample(struct recorder *recorder,
							     const struct sampdrv_sample *sample,
							     const struct user_stack *user,
							     uint32_t thread, uint32_t cpu)
{
	uint32_t stack = stacks_intern(&recorder->stacks, sample, user);

	result_add_sample(&recorder->writer,
			  &(struct result_sample){ sample->time, sample->weight, thread, stack, cpu,
						   sample->event });
}

static inline struct user_stack stack_as_sampled(struct space *space,
						 const struct sampdrv_sample *sample)
{
	return (struct user_stack){ space, sample_frames(sample) + sample->kernel_depth,
				    sample->user_depth, sample->stack_end };
}

static inline bool is_finished(const struct user_stack *user)
{
	return user->end != SAMPDRV_STACK_COPIED && !(user->space && user->space->unverified_end);
}

/* Returns the module that the sample is to wait for, or NULL. */
static struct module *finish_stack(struct recorder *recorder, struct space *space,
				   const struct sampdrv_sample *sample, struct user_stack *user)
{
	const struct mapping *unverified;
	struct module *awaited;

	do {
		*user = stack_as_sampled(space, sample);
		awaited = user->end == SAMPDRV_STACK_COPIED ?
				  unwinder_walk(&recorder->unwinder, space, sample, user) :
				  NULL;
		unverified = text_copies_find(user, sample);
		if (unverified)
			awaited = text_copies_verify(&recorder->text_copies, space, unverified,
						     sample);
	} while (unverified && !awaited);
	return awaited;
}

/* Returns false if the sample is to wait for a helper. */
static __attribute__((noinline)) bool finish_or_defer(struct recorder *recorder,
						      struct thread *thread,
						      const struct sampdrv_sample *sample,
						      uint32_t cpu, struct user_stack *user)
{
	struct module *awaited = finish_stack(recorder, thread->space, sample, user);
	struct waiting_sample *waiting =
		awaited ? backlog_add(&recorder->backlog, sample, thread->space, awaited) : NULL;

	if (unlikely(thread->space->next_telling))
		text_copies_tell_driver(recorder->contents.sampler, thread->space, sample);
	if (!waiting)
		return true;
	waiting->cpu = cpu;
	waiting->thread = (struct sampled_thread){ thread->segment, thread->number,
						   thread->process->inner_pid, thread->inner_tid };
	memcpy(waiting->thread.process_name, thread->process->name, sizeof(thread->name));
	snprintf(waiting->thread.name, sizeof(waiting->thread.name), "%s", thread_name(thread));
	if (sample->stack_end == SAMPDRV_STACK_COPIED)
		unwinder_secure(&recorder->unwinder, thread->space, sample);
	if (thread->space->has_generated_code)
		jit_notice(&recorder->jit, thread->space, sample);
	return false;
}

static void take_sample(struct record_sink *sink, const struct sampdrv_sample *sample, uint32_t cpu)
{
	struct recorder *recorder = container_of(sink, struct recorder, sink);
	struct thread *thread = find_thread(recorder, sample);
	struct user_stack user = stack_as_sampled(find_space(recorder, thread, sample), sample);

	if (likely(is_finished(&user)) || finish_or_defer(recorder, thread, sample, cpu, &user))
		add_sample(recorder, sample, &user, thread->number, cpu);
}

struct thread *recorder_find_thread(struct recorder *recorder, uint32_t pid, uint32_t tid,
				    uint64_t cgroup)
{
	struct sampdrv_sample ids = { .cgroup = cgroup, .pid = pid, .tid = tid };

	return find_thread(recorder, &ids);
}

uint32_t recorder_number_stack(struct recorder *recorder, const struct sampdrv_sample *out)
{
	struct thread *thread = find_thread(recorder, out);
	struct user_stack user = stack_as_sampled(find_space(recorder, thread, out), out);

	if (unlikely(!is_finished(&user)) && !finish_or_defer(recorder, thread, out, 0, &user))
		return RESULT_LATE_STACK;
	return stacks_intern(&recorder->stacks, out, &user);
}

/* A thread's number from an earlier segment is of no use in this one. */
static uint32_t renumber_thread(struct recorder *recorder, const struct waiting_sample *waiting)
{
	const struct sampled_thread *thread = &waiting->thread;
	const struct sampdrv_sample *sample = &waiting->sample;
	uint64_t key = (uint64_t)thread->segment << 32 | thread->number;
	uint32_t *number = map_get(&recorder->renumbered, key);

	if (!number) {
		number = xcalloc(1, sizeof(*number));
		*number = recorder_add_thread(
			recorder,
			&(struct result_thread){ sample->pid, sample->tid, thread->inner_pid,
						 thread->inner_tid, sample->cgroup,
						 thread->process_name, thread->name });
		map_put(&recorder->renumbered, key, number);
	}
	return *number;
}

static struct module *resume_sample(void *context, struct waiting_sample *waiting)
{
	struct recorder *recorder = context;
	struct user_stack user;
	struct module *awaited = finish_stack(recorder, waiting->space, &waiting->sample, &user);
	uint32_t thread = waiting->thread.number;

	if (awaited)
		return awaited;
	if (waiting->thread.segment != recorder->writer.segment)
		thread = renumber_thread(recorder, waiting);
	if (waiting->sample.header.type == SAMPDRV_RECORD_SAMPLE)
		add_sample(recorder, &waiting->sample, &user, thread, waiting->cpu);
	else
		switches_add_late_stack(&recorder->writer, waiting->sample.time, thread,
					stacks_intern(&recorder->stacks, &waiting->sample, &user));
	return NULL;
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
	if (!recorder->has_stacks)
		return false;
	if (recorder->unreleased && mapping->pid == (uint32_t)recorder->unreleased->child)
		return preview_has(&recorder->unreleased->preview, mapping->start);
	return (mapping->header.flags & SAMPDRV_MAPPING_TARGET) ||
	       (mapping->pid == recorder->sampled_own_pid &&
		(holds(mapping, (uintptr_t)recorder_init) || holds(mapping, (uintptr_t)getpid)));
}

static void take_sideband(struct record_sink *sink, const struct sampdrv_record *record)
{
	struct recorder *recorder = container_of(sink, struct recorder, sink);
	const struct sampdrv_cgroup *cgroup = (const void *)record;
	const struct sampdrv_mapping *mapping = (const void *)record;
	const struct sampdrv_task *task = (const void *)record;
	bool is_itts = itt_notice(&recorder->itt, record);

	recorder->last_thread = NULL;
	if (is_itts)
		return;
	if (record->type == SAMPDRV_RECORD_FORK && task->pid == task->tid)
		family_notice_fork(&recorder->family, task->parent_pid, task->pid);
	accounts_notice(&recorder->accounts, record);
	if (record->type != SAMPDRV_RECORD_CGROUP) {
		tasks_apply(&recorder->tasks, record);
		if (record->type == SAMPDRV_RECORD_MAPPING && will_be_unwound(recorder, mapping))
			unwinder_foresee(&recorder->unwinder,
					 tasks_space(&recorder->tasks, mapping->address_space,
						     mapping->time),
					 mapping);
		return;
	}
	containers_learn(recorder->containers, cgroup);
	if (map_get(&recorder->cgroups, cgroup->id) == &cgroup_unheard_of)
		define_cgroup(recorder, cgroup->id);
}

void recorder_init(struct recorder *recorder, const struct result_directory *directory,
		   struct containers *containers, bool has_stacks)
{
	*recorder = (struct recorder){
		.sink = { take_sample, take_sideband, switches_take, &recorder->tasks },
		.directory = directory,
		.containers = containers,
		.has_stacks = has_stacks,
		.writer.fd = -1,
	};
	tasks_init(&recorder->tasks);
	contents_init(&recorder->contents, directory, &recorder->writer);
	jit_init(&recorder->jit, &recorder->contents, &recorder->tasks);
	stacks_init(&recorder->stacks, &recorder->contents);
	unwinder_init(&recorder->unwinder, &recorder->contents, directory);
	text_copies_init(&recorder->text_copies, &recorder->tasks, directory);
}

void recorder_begin(struct recorder *recorder, struct sampler *sampler,
		    const struct result_run *run)
{
	recorder->contents.sampler = sampler;
	recorder->unreleased = NULL;
	for (size_t i = 0; i < run->event_count; i++)
		if (!(run->events[i].flags & RESULT_EVENT_KERNEL))
			recorder->stacks.user_events |= 1U << i;
	result_writer_init(&recorder->writer, recorder->directory, run);
	recorder->segment_time = recorder->sweep_time = recorder->jit.start_time = run->start_time;
	itt_begin(&recorder->itt, run->start_time);
	unwinder_collect(&recorder->unwinder);
}

void recorder_deinit(struct recorder *recorder)
{
	accounts_deinit(&recorder->accounts);
	family_deinit(&recorder->family);
	itt_deinit(&recorder->itt);
	switches_deinit(&recorder->switches);
	backlog_deinit(&recorder->backlog);
	text_copies_deinit(&recorder->text_copies);
	unwinder_deinit(&recorder->unwinder);
	stacks_deinit(&recorder->stacks);
	jit_deinit(&recorder->jit);
	contents_deinit(&recorder->contents);
	result_writer_deinit(&recorder->writer);
	tasks_deinit(&recorder->tasks);
	map_deinit(&recorder->cgroups);
	map_free_values(&recorder->renumbered);
}

/* Returns whether the result still waits for a helper. */
static bool collect_from_helpers(struct recorder *recorder)
{
	while (unwinder_collect(&recorder->unwinder) || text_copies_collect(&recorder->text_copies))
		backlog_resume(&recorder->backlog, resume_sample, recorder);
	return contents_collect(&recorder->contents) || recorder->backlog.used;
}

static void collect_container_names(struct recorder *recorder)
{
	for (const struct result_cgroup *cgroup; (cgroup = containers_poll(recorder->containers));)
		result_add_cgroup(&recorder->writer, cgroup);
}

static void note_crowding(struct recorder *recorder)
{
	if (!recorder->tasks.is_crowded || recorder->crowded_segment == recorder->writer.segment)
		return;
	recorder->crowded_segment = recorder->writer.segment;
	result_add_note(&recorder->writer, "a process has mapped code in more places than runsa "
					   "keeps, so some of its samples may be [unknown]");
}

void recorder_tend(struct recorder *recorder, uint64_t time)
{
	bool sweeps = time - recorder->sweep_time >= SWEEP_INTERVAL;

	itt_tend(&recorder->itt);
	recorder->last_thread = NULL;
	if (sweeps) {
		recorder->sweep_time = time;
		tasks_sweep(&recorder->tasks, time);
		live_walker_sweep(&recorder->unwinder.live);
		file_tables_sweep(&recorder->unwinder.tables);
	}
	note_crowding(recorder);
	contents_follow_kernel(&recorder->contents, sweeps);
	collect_from_helpers(recorder);
	jit_tend(&recorder->jit, time, recorder->backlog.used);
	collect_container_names(recorder);
}

void recorder_next_segment(struct recorder *recorder, uint64_t time)
{
	recorder->last_thread = NULL;
	recorder->segment_time = time;
	result_writer_next_segment(&recorder->writer);
	map_deinit(&recorder->cgroups);
	map_free_values(&recorder->renumbered);
	stacks_forget(&recorder->stacks);
}

bool recorder_awaits_helpers(const struct recorder *recorder)
{
	return recorder->backlog.used || recorder->contents.copiers[LANE_FILES].jobs.count ||
	       recorder->contents.copiers[LANE_KERNEL].jobs.count;
}

/* Returns whether @other is readable. */
static bool wait_for_helpers(const struct recorder *recorder, int other)
{
	struct pollfd news[] = {
		{ other, POLLIN, 0 },
		{ worker_fd(&recorder->contents.copiers[LANE_FILES].worker), POLLIN, 0 },
		{ worker_fd(&recorder->contents.copiers[LANE_KERNEL].worker), POLLIN, 0 },
		{ worker_fd(&recorder->text_copies.comparer.worker), POLLIN, 0 },
		{ worker_fd(&recorder->unwinder.compilers[COMPILER_SMALL].worker), POLLIN, 0 },
		{ worker_fd(&recorder->unwinder.compilers[COMPILER_LARGE].worker), POLLIN, 0 }
	};

	return poll(news, ARRAY_SIZE(news), 1000) > 0 && news[0].revents;
}

/* A signal that comes soon after the first is a double press, not impatience. */
static void finish_copies(struct recorder *recorder, struct signals *signals)
{
	uint64_t began = clock_now();

	while (collect_from_helpers(recorder)) {
		bool signalled, late;

		result_writer_flush(&recorder->writer);
		signalled = wait_for_helpers(recorder, signals->fd) && signals_take(signals);
		late = clock_now() - began > (signalled ? SECOND : FINISH_PATIENCE);
		for (size_t lane = 0; lane < LANE_COUNT; lane++)
			recorder->contents.copiers[lane].out_of_time |= late;
		recorder->text_copies.comparer.out_of_time |= late;
		for (size_t i = 0; i < COMPILER_COUNT; i++)
			recorder->unwinder.compilers[i].out_of_time |= late;
	}
}

void recorder_finish(struct recorder *recorder, struct signals *signals)
{
	recorder->contents.sampler = NULL;
	contents_follow_kernel(&recorder->contents, true);
	finish_copies(recorder, signals);
	result_writer_flush(&recorder->writer);
	jit_finish(&recorder->jit, signals);
	containers_finish(recorder->containers);
	collect_container_names(recorder);
	if (containers_note(recorder->containers))
		result_add_note(&recorder->writer, containers_note(recorder->containers));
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
