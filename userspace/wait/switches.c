// SPDX-License-Identifier: GPL-2.0-only
#include "wait/switches.h"

#include <inttypes.h>

#include "record/recorder.h"
#include "wait/cause.h"

struct stranger {
	uint64_t cgroup;
	uint32_t pid;
	uint32_t number;
	char process_name[TASK_NAME_SIZE + 1];
	char name[TASK_NAME_SIZE + 1];
};

void switches_deinit(struct switches *switches)
{
	map_free_values(&switches->strangers);
	vector_deinit(&switches->queued);
}

static bool is_same(const struct stranger *stranger, const struct sampdrv_waking *waking)
{
	return stranger->pid == waking->pid && stranger->cgroup == waking->cgroup &&
	       !memcmp(stranger->name, waking->name, TASK_NAME_SIZE) &&
	       !memcmp(stranger->process_name, waking->process_name, TASK_NAME_SIZE);
}

static struct stranger *meet(struct recorder *recorder, const struct sampdrv_waking *waking)
{
	struct stranger *stranger = xcalloc(1, sizeof(*stranger));

	stranger->cgroup = waking->cgroup;
	stranger->pid = waking->pid;
	memcpy(stranger->process_name, waking->process_name, TASK_NAME_SIZE);
	memcpy(stranger->name, waking->name, TASK_NAME_SIZE);
	stranger->number = recorder_add_thread(
		recorder,
		&(struct result_thread){ waking->pid, waking->tid, waking->pid, waking->tid,
					 waking->cgroup, stranger->process_name, stranger->name });
	free(map_put(&recorder->switches.strangers, waking->tid, stranger));
	return stranger;
}

/* No record tells of a stranger's exit, so it is remembered only as long as its number is good. */
static uint32_t number_stranger(struct recorder *recorder, const struct sampdrv_waking *waking)
{
	struct switches *switches = &recorder->switches;
	struct stranger *stranger;

	if (switches->segment != recorder->writer.segment) {
		switches->segment = recorder->writer.segment;
		map_free_values(&switches->strangers);
	}
	stranger = map_get(&switches->strangers, waking->tid);
	return (stranger && is_same(stranger, waking) ? stranger : meet(recorder, waking))->number;
}

static uint32_t number_waker(struct recorder *recorder, const struct sampdrv_waking *waking)
{
	const struct thread *thread = recorder->last_thread;

	if (waking->woken.header.flags & SAMPDRV_SWITCH_BY_INTERRUPT)
		return RESULT_WAKER_INTERRUPT;
	if (!waking->tid)
		return RESULT_WAKER_UNKNOWN;
	if (!thread || thread->tid != waking->tid)
		thread = map_get(&recorder->tasks.threads, waking->tid);
	if (thread && thread->process->pid == waking->pid)
		return recorder_find_thread(recorder, waking->pid, waking->tid, waking->cgroup)
			->number;
	return number_stranger(recorder, waking);
}

static void prune_queued(struct recorder *recorder)
{
	struct switches *switches = &recorder->switches;
	size_t kept = 0;

	vector_for_each(tid, &switches->queued) {
		struct thread *thread = map_get(&recorder->tasks.threads, *tid);

		if (thread &&
		    (thread->activity == THREAD_QUEUED || thread->activity == THREAD_THROTTLED))
			switches->queued.items[kept++] = *tid;
		else if (thread)
			thread->is_listed = false;
	}
	switches->queued.count = kept;
}

static __attribute__((noinline)) void list_queued(struct recorder *recorder, struct thread *thread)
{
	if (recorder->switches.queued.count > 2 * recorder->tasks.threads.count)
		prune_queued(recorder);
	vector_push(&recorder->switches.queued, thread->tid);
	thread->is_listed = true;
}

static void enqueue(struct recorder *recorder, struct thread *thread)
{
	thread->activity = THREAD_QUEUED;
	if (unlikely(!thread->is_listed))
		list_queued(recorder, thread);
}

/*
 * The kernel throttles a cgroup's whole queue on a CPU at once, and releases it likewise. It tells
 * nothing of the threads that are in it.
 */
static void turn_queue(struct recorder *recorder, enum result_switch_kind kind, uint64_t cgroup,
		       uint64_t time, uint32_t cpu)
{
	bool releases = kind == RESULT_SWITCH_RELEASED;

	prune_queued(recorder);
	vector_for_each(tid, &recorder->switches.queued) {
		struct thread *thread = map_get(&recorder->tasks.threads, *tid);

		if (thread->cgroup != cgroup ||
		    (thread->activity == THREAD_THROTTLED) != releases ||
		    (releases && thread->throttled_on != cpu))
			continue;
		thread = recorder_find_thread(recorder, thread->process->pid, *tid, cgroup);
		thread->activity = releases ? THREAD_QUEUED : THREAD_THROTTLED;
		thread->throttled_on = cpu;
		result_add_switch(&recorder->writer,
				  &(struct result_switch){ time, kind, thread->number });
	}
}

static inline __attribute__((always_inline)) void add_wait(struct recorder *recorder,
							   const struct sampdrv_sample *out,
							   struct result_switch *event)
{
	event->cause = wait_cause_of(out, &event->object);
	event->stack = out->stack_end == SAMPDRV_STACK_LEAF_ONLY ?
			       RESULT_NO_STACK :
			       recorder_number_stack(recorder, out);
	result_add_switch(&recorder->writer, event);
}

static void take_out(struct recorder *recorder, const struct sampdrv_sample *record, uint32_t cpu)
{
	struct thread *thread = recorder_find_thread(recorder, record->pid, record->tid,
						     record->cgroup);
	struct result_switch event = { record->time, RESULT_SWITCH_OUT, thread->number };

	add_wait(recorder, record, &event);
	if (unlikely(record->header.flags & SAMPDRV_SWITCH_STACK_SKIPPED))
		recorder->switches.skipped_stacks++;
	thread->silent_since = record->time;
	thread->activity = THREAD_BLOCKED;
	if (event.cause == RESULT_WAIT_RUN_QUEUE || event.cause == RESULT_WAIT_QUOTA)
		enqueue(recorder, thread);
	if (event.cause == RESULT_WAIT_QUOTA)
		turn_queue(recorder, RESULT_SWITCH_THROTTLED, record->cgroup, record->time, cpu);
}

/* Stores a switch that is no OUT, and returns its thread. */
static inline struct thread *add_plain(struct recorder *recorder,
				       const struct sampdrv_switch *record,
				       enum result_switch_kind kind, uint32_t waker)
{
	struct thread *thread = recorder_find_thread(recorder, record->pid, record->tid,
						     record->cgroup);

	thread->silent_since = record->time;
	result_add_switch(&recorder->writer,
			  &(struct result_switch){ record->time, kind, thread->number,
						   .waker = waker });
	return thread;
}

/* When a throttled thread runs again, its cgroup has quota on that CPU. */
static void take_in(struct recorder *recorder, const struct sampdrv_switch *record, uint32_t cpu)
{
	struct thread *thread = add_plain(recorder, record, RESULT_SWITCH_IN, 0);
	bool was_throttled = thread->activity == THREAD_THROTTLED;

	thread->activity = THREAD_RUNNING;
	if (unlikely(was_throttled))
		turn_queue(recorder, RESULT_SWITCH_RELEASED, record->cgroup, record->time, cpu);
}

static void take_waking(struct recorder *recorder, const struct sampdrv_waking *record)
{
	struct thread *thread = add_plain(recorder, &record->woken, RESULT_SWITCH_WAKING,
					  number_waker(recorder, record));

	if (thread->activity != THREAD_RUNNING)
		enqueue(recorder, thread);
}

static void take_throttled(struct recorder *recorder, const struct sampdrv_switch *record,
			   uint32_t cpu)
{
	if (!record->tid)
		turn_queue(recorder, RESULT_SWITCH_THROTTLED, record->cgroup, record->time, cpu);
	else /* on a CPU that the record does not name */
		add_plain(recorder, record, RESULT_SWITCH_THROTTLED, 0)->activity = THREAD_BLOCKED;
}

static void add_gap(struct recorder *recorder, uint64_t time)
{
	recorder->switches.gap_time = time;
	result_add_switch(&recorder->writer, &(struct result_switch){ time, RESULT_SWITCH_GAP });
}

/* The next record in its ring tells of a loss too, but there may never be one. */
void switches_notice_loss(struct recorder *recorder, const struct sampler *sampler)
{
	if (sampler->switches_lost > recorder->switches.lost)
		add_gap(recorder, sampler->time);
	recorder->switches.lost = sampler->switches_lost;
}

void switches_take(struct record_sink *sink, const struct sampdrv_record *header, uint32_t cpu)
{
	struct recorder *recorder = container_of(sink, struct recorder, sink);
	const struct sampdrv_switch *record = (const void *)header;

	if (unlikely(header->flags & SAMPDRV_SWITCH_AFTER_LOSS))
		add_gap(recorder, record->time);
	if (header->type == SAMPDRV_RECORD_SWITCH_OUT)
		take_out(recorder, (const void *)header, cpu);
	else if (header->type == SAMPDRV_RECORD_SWITCH_IN)
		take_in(recorder, record, cpu);
	else if (header->type == SAMPDRV_RECORD_WAKING)
		take_waking(recorder, (const void *)header);
	else if (header->type == SAMPDRV_RECORD_THROTTLED)
		take_throttled(recorder, record, cpu);
}

void switches_add_blocked(struct recorder *recorder, const struct sampdrv_sample *out)
{
	struct thread *thread = recorder_find_thread(recorder, out->pid, out->tid, out->cgroup);

	thread->activity = THREAD_BLOCKED;
	add_wait(recorder, out,
		 &(struct result_switch){ out->time, RESULT_SWITCH_ASLEEP, thread->number,
					  .age = out->time - thread->silent_since });
}

void switches_add_late_stack(struct result_writer *writer, uint64_t time, uint32_t thread,
			     uint32_t stack)
{
	result_add_switch(writer, &(struct result_switch){ time, RESULT_SWITCH_STACK, thread,
							   .stack = stack });
}

static void note_count(struct result_writer *writer, uint64_t count, const char *text)
{
	AUTO_FREE char *note = xasprintf("%" PRIu64 " %s", count, text);

	if (count)
		result_add_note(writer, note);
}

void switches_note_loss(const struct switches *switches, struct result_writer *writer,
			const struct sampler *sampler)
{
	note_count(writer, sampler->switches_lost,
		   "records of context switches were lost, so some waits are missing or merged; "
		   "use a larger -buffer-size, or -no-stacks");
	note_count(writer, switches->skipped_stacks,
		   "waits have no stack, because reading stacks took a quarter of a CPU's time; "
		   "leave out of the targets what switches often on a deep stack");
}
