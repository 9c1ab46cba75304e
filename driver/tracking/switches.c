// SPDX-License-Identifier: GPL-2.0-only
#include "driver/tracking/switches.h"

#include <linux/sched/task_stack.h>
#include <trace/events/sched.h>

#include "driver/base/compat.h"
#include "driver/base/tracepoints.h"
#include "driver/stack/stack.h"
#include "uapi/sampdrv_switch.h"

/* Interrupts are off. Returns NULL unless this CPU records switches. */
static __always_inline struct sampdrv_cpu *recording_cpu(struct sampdrv_collection *collection)
{
	struct sampdrv_cpu *cpu = sampdrv_collection_cpu(collection, smp_processor_id());

	return cpu && cpu->switches.on ? cpu : NULL;
}

static __always_inline bool is_wanted(const struct sampdrv_cpu *cpu, struct task_struct *task,
				      struct sampdrv_ids *ids)
{
	return !is_idle_task(task) && sampdrv_scope_samples(&cpu->scope, task, ids);
}

static void note_loss(struct sampdrv_switches *switches)
{
	WRITE_ONCE(switches->lost, switches->lost + 1);
	switches->next_flags = SAMPDRV_SWITCH_AFTER_LOSS;
}

static __always_inline void commit(struct sampdrv_switches *switches, struct sampdrv_record *record,
				   struct sampdrv_record header)
{
	header.flags |= switches->next_flags;
	switches->next_flags = 0;
	*record = header;
	sampdrv_ring_commit(&switches->ring, header.size);
}

/* Fills in all of a struct sampdrv_switch but its header. Returns NULL if the ring is full. */
static __always_inline void *begin_record(struct sampdrv_cpu *cpu, u32 size,
					  struct task_struct *task, struct sampdrv_ids ids,
					  u64 time)
{
	struct sampdrv_switch *record = sampdrv_ring_reserve(&cpu->switches.ring, size);

	if (unlikely(!record)) {
		note_loss(&cpu->switches);
		return NULL;
	}
	record->time = time;
	record->cgroup = sampdrv_scope_cgroup_id(&cpu->scope, task);
	record->pid = ids.pid;
	record->tid = ids.tid;
	return record;
}

static void write_switch(struct sampdrv_cpu *cpu, enum sampdrv_record_type type,
			 struct task_struct *task, struct sampdrv_ids ids, u64 time)
{
	struct sampdrv_switch *record = begin_record(cpu, sizeof(*record), task, ids, time);

	if (record)
		commit(&cpu->switches, &record->header,
		       (struct sampdrv_record){ .type = type, .size = sizeof(*record) });
}

static u16 reason_for_leaving(const struct task_struct *task, bool preempted, unsigned int state)
{
	if (preempted || task_is_running(task))
		return SAMPDRV_SWITCH_RUNNABLE |
		       (sampdrv_task_is_throttled(task) ? SAMPDRV_SWITCH_THROTTLED : 0);
	if (state & TASK_DEAD)
		return SAMPDRV_SWITCH_GONE;
	if (state & (__TASK_STOPPED | __TASK_TRACED))
		return SAMPDRV_SWITCH_STOPPED;
	if (task->in_iowait)
		return SAMPDRV_SWITCH_IO;
	return (state & TASK_IDLE) == TASK_UNINTERRUPTIBLE ? SAMPDRV_SWITCH_UNINTERRUPTIBLE : 0;
}

/* A task that sleeps is past the entry code, so its saved registers are its own. */
static void describe_call(struct sampdrv_sample *record, u16 flags)
{
	const struct pt_regs *regs = task_pt_regs(current);
	bool is_known = !(flags & (SAMPDRV_SWITCH_RUNNABLE | SAMPDRV_SWITCH_GONE)) &&
			!(current->flags & SAMPDRV_PF_KERNEL_ONLY) && !in_ia32_syscall() &&
			(s32)regs->orig_ax >= 0;

	record->system_call = is_known ? regs->orig_ax : SAMPDRV_NO_SYSTEM_CALL;
	record->argument = is_known ? regs->di : 0;
}

/*
 * Tasks choose how often they switch, and in what memory their stacks lie. So reading those stacks
 * may take only a quarter of a CPU's time, for all collections together. It is a token bucket,
 * which saves up unused time for ten of the throttle's windows.
 */
#define READING_SHARE 4
#define SAVED_WINDOWS 10

/*
 * The TSC value at which the credit is zero. Each read moves it on, by READING_SHARE times its
 * time.
 */
static DEFINE_PER_CPU(u64, credit_epoch);

/* Negative credit is bounded too, because suspend and hotplug may reset the TSC. */
static bool may_read_stack(struct sampdrv_cpu *cpu)
{
	s64 now = rdtsc(), limit = SAVED_WINDOWS * cpu->throttle.window;
	s64 credit = clamp_t(s64, now - __this_cpu_read(credit_epoch), -limit, limit);

	__this_cpu_write(credit_epoch, now - credit);
	return credit >= 0 && !sampdrv_fault_would_signal();
}

/*
 * Records that the current task leaves the CPU. @regs say where it is in the scheduler, or are NULL
 * for a record without a stack.
 */
static void switch_out(struct sampdrv_cpu *cpu, u16 flags, struct pt_regs *regs, u64 time)
{
	struct sampdrv_switches *switches = &cpu->switches;
	struct sampdrv_stack *stack = regs ? switches->stack : NULL;
	struct sampdrv_sample *record;
	u32 size;

	if (stack && unlikely(!may_read_stack(cpu))) {
		flags |= SAMPDRV_SWITCH_STACK_SKIPPED;
		stack = NULL;
	}
	record = sampdrv_stack_reserve(stack, cpu->scope.spaces, regs, &switches->ring, &size);
	if (stack)
		__this_cpu_add(credit_epoch, READING_SHARE * stack->reading_time);
	if (unlikely(!record)) {
		note_loss(switches);
		return;
	}
	record->time = time;
	record->ip = regs ? instruction_pointer(regs) : 0;
	record->address_space = sampdrv_address_space_id(current->mm);
	record->cgroup = sampdrv_scope_cgroup_id(&cpu->scope, current);
	record->pid = switches->running.pid;
	record->tid = switches->running.tid;
	describe_call(record, flags);
	commit(switches, &record->header,
	       (struct sampdrv_record){ SAMPDRV_RECORD_SWITCH_OUT, flags | SAMPDRV_SAMPLE_KERNEL,
					size });
}

static void switch_in(struct sampdrv_cpu *cpu, struct task_struct *task, u64 time)
{
	struct sampdrv_ids ids;

	cpu->switches.running = is_wanted(cpu, task, &ids) ? ids : (struct sampdrv_ids){};
	if (cpu->switches.running.tid)
		write_switch(cpu, SAMPDRV_RECORD_SWITCH_IN, task, ids, time);
}

/*
 * While it ran, the current task may have entered or left the scope, or got another id by an exec.
 * If so, this ends its old run and begins a new one. Returns whether it has an open SWITCH_IN.
 */
static bool sync_current(struct sampdrv_cpu *cpu, u64 time)
{
	struct sampdrv_ids ids;
	u32 tid = is_wanted(cpu, current, &ids) ? ids.tid : 0;

	if (unlikely(tid != cpu->switches.running.tid)) {
		if (cpu->switches.running.tid)
			switch_out(cpu, SAMPDRV_SWITCH_GONE, NULL, time);
		switch_in(cpu, current, time);
	}
	return cpu->switches.running.tid;
}

/* A task outside the scope can use up the CPU quota of those inside it. */
static void write_if_throttled(struct sampdrv_cpu *cpu, struct task_struct *task, u64 time)
{
	struct sampdrv_ids ids;

	if (task_is_running(task) && sampdrv_task_is_throttled(task) &&
	    sampdrv_scope_get_ids(&cpu->scope, task, &ids))
		write_switch(cpu, SAMPDRV_RECORD_THROTTLED, task, (struct sampdrv_ids){}, time);
}

static void on_switch(void *collection, bool preempted, struct task_struct *previous,
		      SAMPDRV_SWITCH_PARAMETERS(struct task_struct *next))
{
	struct sampdrv_cpu *cpu = recording_cpu(collection);
	const unsigned long *frame = __builtin_frame_address(0);
	u64 time;

	if (!cpu)
		return;
	time = ktime_get_mono_fast_ns();
	if (sync_current(cpu, time)) {
		/* The walk starts in the scheduler, and not in this module. */
		struct pt_regs regs = { .ip = _RET_IP_,
					.sp = (unsigned long)(frame + 2),
					.bp = *frame,
					.cs = __KERNEL_CS };
		u16 flags = reason_for_leaving(previous, preempted, sampdrv_switch_state(previous));

		switch_out(cpu, flags, flags & SAMPDRV_SWITCH_GONE ? NULL : &regs, time);
	} else {
		write_if_throttled(cpu, previous, time);
	}
	switch_in(cpu, next, time);
}

static void describe_waker(const struct sampdrv_scope *scope, struct sampdrv_waking *record)
{
	struct sampdrv_ids ids;

	memset((void *)record + sizeof(record->woken), 0, sizeof(*record) - sizeof(record->woken));
	if (!in_task() || !sampdrv_scope_get_ids(scope, current, &ids))
		return;
	record->cgroup = sampdrv_scope_cgroup_id(scope, current);
	record->pid = ids.pid;
	record->tid = ids.tid;
	memcpy(record->name, current->comm, sizeof(record->name));
	/* A thread that has been released no longer keeps its leader. */
	if (pid_alive(current))
		memcpy(record->process_name, current->group_leader->comm,
		       sizeof(record->process_name));
}

static void write_waking(struct sampdrv_cpu *cpu, struct task_struct *task, struct sampdrv_ids ids)
{
	struct sampdrv_waking *record = begin_record(cpu, sizeof(*record), task, ids,
						     ktime_get_mono_fast_ns());

	if (!record)
		return;
	describe_waker(&cpu->scope, record);
	commit(&cpu->switches, &record->woken.header,
	       (struct sampdrv_record){ SAMPDRV_RECORD_WAKING,
					in_task() ? 0 : SAMPDRV_SWITCH_BY_INTERRUPT,
					sizeof(*record) });
}

/*
 * The kernel calls this with interrupts off, except for a task that wakes itself. That one has not
 * waited, and leaving it out ensures that no other hook can interrupt this one in the ring.
 */
static void on_waking(void *collection, struct task_struct *task)
{
	struct sampdrv_cpu *cpu = task != current ? recording_cpu(collection) : NULL;
	struct sampdrv_ids ids;

	if (cpu && is_wanted(cpu, task, &ids))
		write_waking(cpu, task, ids);
}

/*
 * By now the task is on its run queue, where its cgroup may have turned out to have no quota left.
 */
static void on_woken(void *collection, struct task_struct *task)
{
	struct sampdrv_cpu *cpu = task != current ? recording_cpu(collection) : NULL;
	struct sampdrv_ids ids;

	if (cpu && sampdrv_task_is_throttled(task) && is_wanted(cpu, task, &ids))
		write_switch(cpu, SAMPDRV_RECORD_THROTTLED, task, ids, ktime_get_mono_fast_ns());
}

static struct sampdrv_hook hooks[] = {
	{ "sched_switch", on_switch },
	{ "sched_waking", on_waking },
	{ "sched_wakeup", on_woken },
};

static bool has_switches(const struct sampdrv_collection *collection)
{
	return collection->config.flags & SAMPDRV_CONFIG_SWITCHES;
}

int sampdrv_switches_attach(struct sampdrv_collection *collection)
{
	check_trace_callback_type_sched_switch(on_switch);
	check_trace_callback_type_sched_waking(on_waking);
	check_trace_callback_type_sched_wakeup(on_woken);
	return has_switches(collection) ?
		       sampdrv_tracepoints_attach(hooks, ARRAY_SIZE(hooks), collection) :
		       0;
}

void sampdrv_switches_detach(struct sampdrv_collection *collection)
{
	if (has_switches(collection))
		sampdrv_tracepoints_detach(hooks, ARRAY_SIZE(hooks), collection);
}

static void start_here(void *argument)
{
	struct sampdrv_cpu *cpu = argument;

	cpu->switches.on = true;
	switch_in(cpu, current, ktime_get_mono_fast_ns());
}

static void stop_here(void *argument)
{
	struct sampdrv_cpu *cpu = argument;

	if (cpu->switches.running.tid)
		switch_out(cpu, SAMPDRV_SWITCH_GONE, NULL, ktime_get_mono_fast_ns());
	cpu->switches.on = false;
}

void sampdrv_switches_start(struct sampdrv_cpu *cpu)
{
	if (has_switches(cpu->collection))
		smp_call_function_single(cpu->number, start_here, cpu, true);
}

void sampdrv_switches_stop(struct sampdrv_cpu *cpu)
{
	if (has_switches(cpu->collection))
		smp_call_function_single(cpu->number, stop_here, cpu, true);
}
