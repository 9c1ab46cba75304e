// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/switches.h"

/* Switches can be far more frequent than samples, and perf takes each dump's full size. */
#define MAX_DUMP_SIZE (8 << 10)

struct perf_seat {
	struct sampdrv_switch running; /* its SWITCH_IN; the tid is 0 for none */
	uint16_t next_flags;
	bool has_stack; /* which comes just before the switch that it belongs to */
	struct perf_stack_sample out;
};

struct perf_event_attr perf_switch_attributes(const struct perf_plan *plan)
{
	struct perf_event_attr attributes = perf_plain_attributes(plan);

	attributes.inherit = 1;
	attributes.context_switch = 1;
	if (plan->switches != SWITCHES_WITH_STACKS)
		return attributes;
	attributes.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	attributes.sample_period = 1;
	attributes.exclude_kernel = 0;
	perf_ask_for_stacks(&attributes, plan);
	attributes.sample_stack_user = MIN(plan->dump_size, MAX_DUMP_SIZE);
	return attributes;
}

void perf_switches_init(struct perf_switches *switches, const struct perf_plan *plan,
			struct perf_tasks *tasks, uint32_t cpu_limit)
{
	*switches = (struct perf_switches){ plan, tasks,
					    xcalloc(cpu_limit, sizeof(*switches->seats)),
					    cpu_limit };
}

void perf_switches_deinit(struct perf_switches *switches)
{
	free(switches->seats);
}

static void yield(struct perf_switches *switches, struct perf_seat *seat,
		  struct sampdrv_record *record)
{
	record->flags |= seat->next_flags;
	seat->next_flags = 0;
	seat->has_stack = false;
	switches->tasks->sink->scheduling(switches->tasks->sink, record,
					  (uint32_t)(seat - switches->seats));
}

static struct sampdrv_sample describe_out(uint32_t pid, uint32_t tid)
{
	return (struct sampdrv_sample){
		.header = { SAMPDRV_RECORD_SWITCH_OUT, SAMPDRV_SAMPLE_KERNEL,
			    sizeof(struct sampdrv_sample) },
		.pid = pid,
		.tid = tid,
		.system_call = SAMPDRV_NO_SYSTEM_CALL,
	};
}

static void vacate(struct perf_switches *switches, struct perf_seat *seat, uint64_t time)
{
	struct sampdrv_sample out = describe_out(seat->running.pid, seat->running.tid);

	if (!out.tid)
		return;
	out.header.flags |= SAMPDRV_SWITCH_GONE;
	out.time = MAX(time, seat->running.time);
	out.cgroup = seat->running.cgroup;
	seat->running.tid = 0;
	yield(switches, seat, &out.header);
}

static void switch_in(struct perf_switches *switches, struct perf_seat *seat,
		      const struct perf_task *task)
{
	if (seat->running.tid == task->tid)
		return;
	vacate(switches, seat, switches->tasks->time);
	seat->running =
		(struct sampdrv_switch){ { SAMPDRV_RECORD_SWITCH_IN, 0, sizeof(seat->running) },
					 switches->tasks->time,
					 task->cgroup,
					 task->pid,
					 task->tid };
	yield(switches, seat, &seat->running.header);
}

static void switch_out(struct perf_switches *switches, struct perf_seat *seat,
		       const struct perf_task *task, bool is_runnable)
{
	struct sampdrv_sample *out = &seat->out.sample;

	if (!seat->has_stack || out->tid != task->tid)
		*out = describe_out(task->pid, task->tid);
	switch_in(switches, seat, task);
	out->header.flags |= is_runnable ? SAMPDRV_SWITCH_RUNNABLE : 0;
	out->time = switches->tasks->time;
	out->address_space = task->address_space;
	out->cgroup = task->cgroup;
	seat->running.tid = 0;
	yield(switches, seat, &out->header);
}

static struct perf_task *find_task(struct perf_switches *switches, uint32_t pid, uint32_t tid,
				   uint32_t attachment)
{
	struct perf_task *task = perf_task_has_ids(pid, tid) ?
					 perf_tasks_get(switches->tasks, pid, tid) :
					 NULL;

	return task && !task->exit_time && perf_task_accepts(task, attachment) ? task : NULL;
}

static void read_stack(struct perf_switches *switches, struct perf_seat *seat,
		       const struct perf_sample *record, uint32_t attachment)
{
	if (!find_task(switches, record->pid, record->tid, attachment))
		return;
	seat->out.sample = describe_out(record->pid, record->tid);
	seat->out.sample.ip = record->ip;
	perf_stack_read(&seat->out, switches->plan, record);
	seat->has_stack = true;
}

static void read_switch(struct perf_switches *switches, struct perf_seat *seat,
			const struct perf_event_header *record, uint32_t attachment)
{
	const struct perf_trailer *trailer = perf_trailer_of(record);
	const struct perf_task *task = find_task(switches, trailer->pid, trailer->tid, attachment);

	if (task && (record->misc & PERF_RECORD_MISC_SWITCH_OUT))
		switch_out(switches, seat, task,
			   record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
	else if (task)
		switch_in(switches, seat, task);
}

static void note_loss(struct perf_seat *seat)
{
	seat->running.tid = 0;
	seat->has_stack = false;
	seat->next_flags = SAMPDRV_SWITCH_AFTER_LOSS;
}

void perf_switches_read(struct perf_switches *switches, uint32_t cpu,
			const struct perf_event_header *record, uint32_t attachment)
{
	struct perf_seat *seat = &switches->seats[cpu];

	if (record->type == PERF_RECORD_SAMPLE)
		read_stack(switches, seat, (const struct perf_sample *)record, attachment);
	else if (record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE)
		read_switch(switches, seat, record, attachment);
	else if (record->type == PERF_RECORD_LOST)
		note_loss(seat);
}

void perf_switches_notice(struct perf_switches *switches, uint32_t cpu,
			  const struct sampdrv_sample *sample)
{
	if (switches->seats && perf_task_has_ids(sample->pid, sample->tid))
		switch_in(switches, &switches->seats[cpu],
			  perf_tasks_get(switches->tasks, sample->pid, sample->tid));
}

void perf_switches_check_exit(struct perf_switches *switches, uint32_t cpu)
{
	const struct perf_task *task;

	if (!switches->seats)
		return;
	task = map_get(&switches->tasks->by_tid, switches->seats[cpu].running.tid);
	if (task && task->exit_time)
		vacate(switches, &switches->seats[cpu], switches->tasks->time);
}

void perf_switches_end(struct perf_switches *switches, uint64_t time)
{
	for (uint32_t cpu = 0; cpu < switches->cpu_limit; cpu++)
		vacate(switches, &switches->seats[cpu], time);
}
