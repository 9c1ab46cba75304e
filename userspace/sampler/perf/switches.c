// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/perf/switches.h"

#include "walker/sample.h"

/* Switches can be far more frequent than samples, and perf takes each dump's full size. */
#define MAX_DUMP_SIZE (8 << 10)

/* What one CPU is known to be running. */
struct perf_cpu_switches {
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
					    xcalloc(cpu_limit, sizeof(*switches->cpus)),
					    cpu_limit };
}

void perf_switches_deinit(struct perf_switches *switches)
{
	free(switches->cpus);
}

static void yield(struct perf_switches *switches, struct perf_cpu_switches *state,
		  struct sampdrv_record *record)
{
	record->flags |= state->next_flags;
	state->next_flags = 0;
	state->has_stack = false;
	switches->tasks->sink->scheduling(switches->tasks->sink, record,
					  (uint32_t)(state - switches->cpus));
}

/* Makes up the switch with which the running thread has left, since perf has not reported it. */
static void end_run(struct perf_switches *switches, struct perf_cpu_switches *state, uint64_t time)
{
	struct sampdrv_sample out = sample_switch_out(state->running.pid, state->running.tid);

	if (!out.tid)
		return;
	out.header.flags |= SAMPDRV_SWITCH_GONE;
	out.time = MAX(time, state->running.time);
	out.cgroup = state->running.cgroup;
	state->running.tid = 0;
	yield(switches, state, &out.header);
}

static void switch_in(struct perf_switches *switches, struct perf_cpu_switches *state,
		      const struct perf_task *task)
{
	if (state->running.tid == task->tid)
		return;
	end_run(switches, state, switches->tasks->time);
	state->running =
		(struct sampdrv_switch){ { SAMPDRV_RECORD_SWITCH_IN, 0, sizeof(state->running) },
					 switches->tasks->time,
					 task->cgroup,
					 task->pid,
					 task->tid };
	yield(switches, state, &state->running.header);
}

static void switch_out(struct perf_switches *switches, struct perf_cpu_switches *state,
		       const struct perf_task *task, bool is_runnable)
{
	struct sampdrv_sample *out = &state->out.sample;

	if (!state->has_stack || out->tid != task->tid)
		*out = sample_switch_out(task->pid, task->tid);
	switch_in(switches, state, task);
	out->header.flags |= is_runnable ? SAMPDRV_SWITCH_RUNNABLE : 0;
	out->time = switches->tasks->time;
	out->address_space = task->address_space;
	out->cgroup = task->cgroup;
	state->running.tid = 0;
	yield(switches, state, &out->header);
}

static struct perf_task *find_task(struct perf_switches *switches, uint32_t pid, uint32_t tid,
				   uint32_t attachment)
{
	struct perf_task *task = perf_task_has_ids(pid, tid) ?
					 perf_tasks_get(switches->tasks, pid, tid) :
					 NULL;

	return task && !task->exit_time && perf_task_accepts(task, attachment) ? task : NULL;
}

static void read_stack(struct perf_switches *switches, struct perf_cpu_switches *state,
		       const struct perf_sample *record, uint32_t attachment)
{
	if (!find_task(switches, record->pid, record->tid, attachment))
		return;
	state->out.sample = sample_switch_out(record->pid, record->tid);
	state->out.sample.ip = record->ip;
	perf_stack_read(&state->out, switches->plan, record);
	state->has_stack = true;
}

static void read_switch(struct perf_switches *switches, struct perf_cpu_switches *state,
			const struct perf_event_header *record, uint32_t attachment)
{
	const struct perf_trailer *trailer = perf_trailer_of(record);
	const struct perf_task *task = find_task(switches, trailer->pid, trailer->tid, attachment);

	if (task && (record->misc & PERF_RECORD_MISC_SWITCH_OUT))
		switch_out(switches, state, task,
			   record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
	else if (task)
		switch_in(switches, state, task);
}

static void note_loss(struct perf_cpu_switches *state)
{
	state->running.tid = 0;
	state->has_stack = false;
	state->next_flags = SAMPDRV_SWITCH_AFTER_LOSS;
}

void perf_switches_read(struct perf_switches *switches, uint32_t cpu,
			const struct perf_event_header *record, uint32_t attachment)
{
	struct perf_cpu_switches *state = &switches->cpus[cpu];

	if (record->type == PERF_RECORD_SAMPLE)
		read_stack(switches, state, (const struct perf_sample *)record, attachment);
	else if (record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE)
		read_switch(switches, state, record, attachment);
	else if (record->type == PERF_RECORD_LOST)
		note_loss(state);
}

void perf_switches_notice(struct perf_switches *switches, uint32_t cpu,
			  const struct sampdrv_sample *sample)
{
	if (switches->cpus && perf_task_has_ids(sample->pid, sample->tid))
		switch_in(switches, &switches->cpus[cpu],
			  perf_tasks_get(switches->tasks, sample->pid, sample->tid));
}

void perf_switches_check_exit(struct perf_switches *switches, uint32_t cpu)
{
	const struct perf_task *task;

	if (!switches->cpus)
		return;
	task = map_get(&switches->tasks->by_tid, switches->cpus[cpu].running.tid);
	if (task && task->exit_time)
		end_run(switches, &switches->cpus[cpu], switches->tasks->time);
}

void perf_switches_end(struct perf_switches *switches, uint64_t time)
{
	for (uint32_t cpu = 0; cpu < switches->cpu_limit; cpu++)
		end_run(switches, &switches->cpus[cpu], time);
}
