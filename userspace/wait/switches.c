// SPDX-License-Identifier: GPL-2.0-only
#include "wait/switches.h"

#include <inttypes.h>

#include "wait/cause.h"

/* A waking thread that is no target, so that the sideband does not describe it. */
struct outsider {
	uint64_t cgroup;
	uint32_t pid;
	uint32_t number;
	char process_name[TASK_NAME_SIZE + 1];
	char name[TASK_NAME_SIZE + 1];
};

static bool is_same(const struct outsider *outsider, const struct sampdrv_waking *waking)
{
	return outsider->pid == waking->pid && outsider->cgroup == waking->cgroup &&
	       !memcmp(outsider->name, waking->name, TASK_NAME_SIZE) &&
	       !memcmp(outsider->process_name, waking->process_name, TASK_NAME_SIZE);
}

static struct outsider *add_outsider(struct switches *switches, const struct sampdrv_waking *waking)
{
	struct outsider *outsider = xcalloc(1, sizeof(*outsider));

	outsider->cgroup = waking->cgroup;
	outsider->pid = waking->pid;
	memcpy(outsider->process_name, waking->process_name, TASK_NAME_SIZE);
	memcpy(outsider->name, waking->name, TASK_NAME_SIZE);
	outsider->number = recorder_add_thread(
		switches->recorder,
		&(struct result_thread){ waking->pid, waking->tid, waking->pid, waking->tid,
					 waking->cgroup, outsider->process_name, outsider->name });
	free(map_put(&switches->outsiders, waking->tid, outsider));
	return outsider;
}

/* No record tells of an outsider's exit, so it is remembered only as long as its number is good. */
static uint32_t number_outsider(struct switches *switches, const struct sampdrv_waking *waking)
{
	struct outsider *outsider;

	if (switches->segment != switches->writer->segment) {
		switches->segment = switches->writer->segment;
		map_free_values(&switches->outsiders);
	}
	outsider = map_get(&switches->outsiders, waking->tid);
	return (outsider && is_same(outsider, waking) ? outsider : add_outsider(switches, waking))
		->number;
}

static uint32_t number_waker(struct switches *switches, const struct sampdrv_waking *waking)
{
	const struct thread *thread = switches->tasks->last_thread;

	if (waking->woken.header.flags & SAMPDRV_SWITCH_BY_INTERRUPT)
		return RESULT_WAKER_INTERRUPT;
	if (!waking->tid)
		return RESULT_WAKER_UNKNOWN;
	if (!thread || thread->tid != waking->tid)
		thread = map_get(&switches->tasks->threads, waking->tid);
	if (thread && thread->process->pid == waking->pid)
		return recorder_find_thread(switches->recorder, waking->pid, waking->tid,
					    waking->cgroup)
			->number;
	return number_outsider(switches, waking);
}

static void prune_queued(struct switches *switches)
{
	size_t kept = 0;

	vector_for_each(tid, &switches->queued) {
		struct thread *thread = map_get(&switches->tasks->threads, *tid);

		if (thread &&
		    (thread->activity == THREAD_QUEUED || thread->activity == THREAD_THROTTLED))
			switches->queued.items[kept++] = *tid;
		else if (thread)
			thread->is_listed = false;
	}
	switches->queued.count = kept;
}

static __attribute__((noinline)) void list_queued(struct switches *switches, struct thread *thread)
{
	if (switches->queued.count > 2 * switches->tasks->threads.count)
		prune_queued(switches);
	vector_push(&switches->queued, thread->tid);
	thread->is_listed = true;
}

static void enqueue(struct switches *switches, struct thread *thread)
{
	thread->activity = THREAD_QUEUED;
	if (unlikely(!thread->is_listed))
		list_queued(switches, thread);
}

/*
 * The kernel throttles a cgroup's whole queue on a CPU at once, and releases it likewise. It tells
 * nothing of the threads that are in it.
 */
static void turn_queue(struct switches *switches, enum result_switch_kind kind, uint64_t cgroup,
		       uint64_t time, uint32_t cpu)
{
	bool releases = kind == RESULT_SWITCH_RELEASED;

	prune_queued(switches);
	vector_for_each(tid, &switches->queued) {
		struct thread *thread = map_get(&switches->tasks->threads, *tid);

		if (thread->cgroup != cgroup ||
		    (thread->activity == THREAD_THROTTLED) != releases ||
		    (releases && thread->throttled_on != cpu))
			continue;
		thread = recorder_find_thread(switches->recorder, thread->process->pid, *tid,
					      cgroup);
		thread->activity = releases ? THREAD_QUEUED : THREAD_THROTTLED;
		thread->throttled_on = cpu;
		result_add_switch(switches->writer,
				  &(struct result_switch){ time, kind, thread->number });
	}
}

static inline __attribute__((always_inline)) void add_wait(struct switches *switches,
							   const struct sampdrv_sample *out,
							   struct result_switch *event)
{
	event->cause = wait_cause_of(out, &event->object);
	event->stack = out->stack_end == SAMPDRV_STACK_LEAF_ONLY ?
			       RESULT_NO_STACK :
			       recorder_number_stack(switches->recorder, out);
	result_add_switch(switches->writer, event);
}

static void take_out(struct switches *switches, const struct sampdrv_sample *record, uint32_t cpu)
{
	struct thread *thread = recorder_find_thread(switches->recorder, record->pid, record->tid,
						     record->cgroup);
	struct result_switch event = { record->time, RESULT_SWITCH_OUT, thread->number };

	add_wait(switches, record, &event);
	if (unlikely(record->header.flags & SAMPDRV_SWITCH_STACK_SKIPPED))
		switches->skipped_stacks++;
	thread->silent_since = record->time;
	thread->activity = THREAD_BLOCKED;
	if (event.cause == RESULT_WAIT_RUN_QUEUE || event.cause == RESULT_WAIT_QUOTA)
		enqueue(switches, thread);
	if (event.cause == RESULT_WAIT_QUOTA)
		turn_queue(switches, RESULT_SWITCH_THROTTLED, record->cgroup, record->time, cpu);
}

/* Stores a switch that is no OUT, and returns its thread. */
static inline struct thread *add_plain(struct switches *switches,
				       const struct sampdrv_switch *record,
				       enum result_switch_kind kind, uint32_t waker)
{
	struct thread *thread = recorder_find_thread(switches->recorder, record->pid, record->tid,
						     record->cgroup);

	thread->silent_since = record->time;
	result_add_switch(switches->writer,
			  &(struct result_switch){ record->time, kind, thread->number,
						   .waker = waker });
	return thread;
}

/* When a throttled thread runs again, its cgroup has quota on that CPU. */
static void take_in(struct switches *switches, const struct sampdrv_switch *record, uint32_t cpu)
{
	struct thread *thread = add_plain(switches, record, RESULT_SWITCH_IN, 0);
	bool was_throttled = thread->activity == THREAD_THROTTLED;

	thread->activity = THREAD_RUNNING;
	if (unlikely(was_throttled))
		turn_queue(switches, RESULT_SWITCH_RELEASED, record->cgroup, record->time, cpu);
}

static void take_waking(struct switches *switches, const struct sampdrv_waking *record)
{
	struct thread *thread = add_plain(switches, &record->woken, RESULT_SWITCH_WAKING,
					  number_waker(switches, record));

	if (thread->activity != THREAD_RUNNING)
		enqueue(switches, thread);
}

static void take_throttled(struct switches *switches, const struct sampdrv_switch *record,
			   uint32_t cpu)
{
	if (!record->tid)
		turn_queue(switches, RESULT_SWITCH_THROTTLED, record->cgroup, record->time, cpu);
	else /* on a CPU that the record does not name */
		add_plain(switches, record, RESULT_SWITCH_THROTTLED, 0)->activity = THREAD_BLOCKED;
}

static void add_gap(struct switches *switches, uint64_t time)
{
	switches->gap_time = time;
	result_add_switch(switches->writer, &(struct result_switch){ time, RESULT_SWITCH_GAP });
}

static void take(struct record_sink *sink, const struct sampdrv_record *header, uint32_t cpu)
{
	struct switches *switches = sink->scheduling_state;
	const struct sampdrv_switch *record = (const void *)header;

	if (unlikely(header->flags & SAMPDRV_SWITCH_AFTER_LOSS))
		add_gap(switches, record->time);
	if (header->type == SAMPDRV_RECORD_SWITCH_OUT)
		take_out(switches, (const void *)header, cpu);
	else if (header->type == SAMPDRV_RECORD_SWITCH_IN)
		take_in(switches, record, cpu);
	else if (header->type == SAMPDRV_RECORD_WAKING)
		take_waking(switches, (const void *)header);
	else if (header->type == SAMPDRV_RECORD_THROTTLED)
		take_throttled(switches, record, cpu);
}

void switches_add_blocked(struct switches *switches, const struct sampdrv_sample *out)
{
	struct thread *thread = recorder_find_thread(switches->recorder, out->pid, out->tid,
						     out->cgroup);

	thread->activity = THREAD_BLOCKED;
	add_wait(switches, out,
		 &(struct result_switch){ out->time, RESULT_SWITCH_ASLEEP, thread->number,
					  .age = out->time - thread->silent_since });
}

static void note_count(struct result_writer *writer, uint64_t count, const char *text)
{
	AUTO_FREE char *note = xasprintf("%" PRIu64 " %s", count, text);

	if (count)
		result_add_note(writer, note);
}

static void stop(void *state)
{
	const struct switches *switches = state;

	note_count(switches->writer, switches->sampler->switches_lost,
		   "records of context switches were lost, so some waits are missing or merged; "
		   "use a larger -buffer-size, or -no-stacks");
	note_count(switches->writer, switches->skipped_stacks,
		   "waits have no stack, because reading stacks took a quarter of a CPU's time; "
		   "leave out of the targets what switches often on a deep stack");
}

/* The next record in its ring tells of a loss too, but there may never be one. */
static void tick(void *state)
{
	struct switches *switches = state;

	if (switches->sampler->switches_lost > switches->lost)
		add_gap(switches, switches->sampler->time);
	switches->lost = switches->sampler->switches_lost;
}

static void *create(struct feature_context *context)
{
	struct switches *switches;

	if (!context->request->switches)
		return NULL;
	switches = xcalloc(1, sizeof(*switches));
	*switches = (struct switches){ context->recorder, context->writer, context->tasks,
				       context->sampler };
	context->sink->scheduling = take;
	context->sink->scheduling_state = switches;
	return switches;
}

static void destroy(void *state)
{
	struct switches *switches = state;

	map_free_values(&switches->outsiders);
	vector_deinit(&switches->queued);
	free(switches);
}

const struct feature switches_feature = {
	.create = create,
	.destroy = destroy,
	.tick = tick,
	.stop = stop,
};
