// SPDX-License-Identifier: GPL-2.0-only
/*
 * The path of each sample through the recorder: finding its thread and address space, finishing
 * its stack, and writing it. This is the collector's hot path, so the usual case is all inline.
 */
#include "record/parts.h"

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
	struct thread *thread = recorder->tasks.last_thread;

	if (likely(thread && thread->tid == sample->tid && thread->cgroup == sample->cgroup))
		return thread;
	thread = tasks_thread(&recorder->tasks, sample->pid, sample->tid);
	if (thread->segment != recorder->writer.segment || thread->cgroup != sample->cgroup ||
	    thread->process_renamings != thread->process->renamings)
		define_thread(recorder, thread, sample->cgroup);
	thread->process->is_sampled = true;
	thread->process->sampled_cgroup = sample->cgroup;
	if (recorder->tasks.lists_sampled)
		vector_push(&recorder->tasks.sampled, thread->process->pid);
	recorder->tasks.last_thread = thread;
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

/* Returns false if the sample is to wait for a worker. */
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
	features_call(recorder->context, defer_sample, thread->space, sample);
	return false;
}

void recorder_take_sample(struct record_sink *sink, const struct sampdrv_sample *sample,
			  uint32_t cpu)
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

/* Makes up for the RESULT_LATE_STACK with which @thread left its CPU. */
static void add_late_stack(struct recorder *recorder, const struct sampdrv_sample *out,
			   const struct user_stack *user, uint32_t thread)
{
	uint32_t stack = stacks_intern(&recorder->stacks, out, user);

	result_add_switch(&recorder->writer,
			  &(struct result_switch){ out->time, RESULT_SWITCH_STACK, thread,
						   .stack = stack });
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
		add_late_stack(recorder, &waiting->sample, &user, thread);
	return NULL;
}

void recorder_resume_samples(struct recorder *recorder)
{
	backlog_resume(&recorder->backlog, resume_sample, recorder);
}
