// SPDX-License-Identifier: GPL-2.0-only
#include "driver/tracking/sideband.h"

#include <trace/events/cgroup.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "driver/base/compat.h"
#include "driver/base/tracepoints.h"
#include "driver/code/spaces.h"
#include "driver/collection/cpu.h"
#include "driver/tracking/describe.h"
#include "driver/tracking/mappings.h"

/* What a hook has seen, before it is translated into each collection's ids. */
struct sideband_event {
	enum sampdrv_record_type type;
	struct task_struct *task;
	struct task_struct *parent; /* FORK */
	pid_t old_tid; /* EXEC */
	const char *name; /* RENAME */
	struct vm_area_struct *vma; /* MAPPING */
	struct cgroup *cgroup; /* CGROUP: on any hierarchy */
};

static void describe_fork(const struct sampdrv_scope *scope, struct sampdrv_task *record,
			  const struct sideband_event *fork)
{
	struct sampdrv_ids parent;

	record->address_space = sampdrv_address_space_id(fork->task->mm);
	record->parent_address_space = sampdrv_address_space_id(fork->parent->mm);
	if (scope->spaces)
		sampdrv_spaces_fork(scope->spaces, fork->parent, fork->task);
	if (sampdrv_scope_get_ids(scope, fork->parent, &parent)) {
		record->parent_pid = parent.pid;
		record->parent_tid = parent.tid;
	}
}

/* A thread that execs takes over the main thread's id. Only its old global id is still known. */
static void describe_exec(const struct sampdrv_scope *scope, struct sampdrv_task *record,
			  const struct sideband_event *exec)
{
	record->address_space = sampdrv_address_space_id(exec->task->mm);
	if (exec->old_tid == exec->task->pid)
		record->parent_tid = record->tid;
	else if (scope->namespace == &init_pid_ns)
		record->parent_tid = exec->old_tid;
}

/*
 * All threads of a process may exit at once, and each would then walk the list of all the others.
 */
#define MAX_SUMMED_THREADS 64

/*
 * Returns the process's CPU time once all of its threads are exiting, and otherwise 0. That is the
 * sum kept for the threads that have been released, plus the times of those still on the list.
 * Another thread may be released meanwhile:
 *
 *  1. We read the sum.
 *  2. The kernel adds that thread's time to the sum, and takes the thread off the list.
 *  3. We walk the list, and the thread is in neither.
 *
 * The kernel does step 2 under the seqlock stats_lock, so we retry. No thread can be added any
 * more, so the retries are few.
 */
static u64 final_cpu_time(struct task_struct *task)
{
	struct signal_struct *signal = task->signal;
	struct task_struct *thread;
	unsigned int sequence;
	u64 time;

	if (atomic_read(&signal->live) || get_nr_threads(task) > MAX_SUMMED_THREADS)
		return 0;
	do {
		sequence = read_seqbegin(&signal->stats_lock);
		time = signal->sum_sched_runtime;
		/* Under lockdep, for_each_thread() needs the unexported tasklist_lock. */
		list_for_each_entry_rcu(thread, &signal->thread_head, thread_node)
			time += READ_ONCE(thread->se.sum_exec_runtime);
	} while (read_seqretry(&signal->stats_lock, sequence));
	return time;
}

static void describe(struct sampdrv_cpu *cpu, const struct sideband_event *event,
		     struct sampdrv_ids ids)
{
	struct sampdrv_task *record = cpu->scratch;

	if (event->type == SAMPDRV_RECORD_MAPPING) {
		sampdrv_describe_mapping(&cpu->scope, cpu->scratch, event->task, event->vma, ids);
		return;
	}
	sampdrv_describe_task(&cpu->scope, record, event->type, event->task, ids);
	if (event->type == SAMPDRV_RECORD_FORK)
		describe_fork(&cpu->scope, record, event);
	else if (event->type == SAMPDRV_RECORD_EXEC)
		describe_exec(&cpu->scope, record, event);
	else if (event->type == SAMPDRV_RECORD_EXIT)
		record->cpu_time = final_cpu_time(event->task);
	else if (event->type == SAMPDRV_RECORD_RENAME)
		strscpy_pad(record->name, event->name, sizeof(record->name));
}

/*
 * Records are built in the CPU's scratch buffer, because their size is not known beforehand and is
 * never read back from memory that user space has mapped.
 */
static void write_record(struct sampdrv_cpu *cpu, const struct sampdrv_record *record)
{
	void *room = sampdrv_ring_reserve(&cpu->sideband, record->size);

	if (!room) {
		WRITE_ONCE(cpu->sideband_lost, cpu->sideband_lost + 1);
		return;
	}
	memcpy(room, record, record->size);
	sampdrv_ring_commit(&cpu->sideband, record->size);
}

/* The target cgroups must learn of the cgroup, even if the task is not visible to the reader. */
static void report_cgroup(struct sampdrv_cpu *cpu, struct task_struct *task)
{
	struct sampdrv_ids ids = {};
	bool tracked = sampdrv_scope_tracks(&cpu->scope, task, &ids);
	u64 none = 0;

	if (!tracked && !cpu->scope.cgroups)
		return;
	sampdrv_describe_cgroup(&cpu->scope, cpu->scratch, task, ids.pid, &none);
	if (tracked)
		write_record(cpu, cpu->scratch);
}

/*
 * Besides being moved, a task enters a cgroup by being forked into it. The child of a parent that
 * is not visible counts too, since nothing has reported its cgroup yet.
 */
static bool enters_cgroup(const struct sampdrv_scope *scope, const struct sideband_event *event)
{
	struct cgroup *cgroup = sampdrv_scope_cgroup(scope, event->task);
	struct sampdrv_ids parent;

	if (event->type == SAMPDRV_RECORD_FORK)
		return cgroup != sampdrv_scope_cgroup(scope, event->parent) ||
		       !sampdrv_scope_get_ids(scope, event->parent, &parent);
	return cgroup == event->cgroup;
}

static void report_to_collection(struct sampdrv_collection *collection,
				 const struct sideband_event *event)
{
	struct sampdrv_cpu *cpu = sampdrv_collection_cpu(collection, smp_processor_id());
	const struct sampdrv_scope *scope = &collection->scope;
	struct sampdrv_ids ids;

	/*
	 * The kernel wakes a child only after this hook, so its first sample finds the bit right.
	 */
	if (event->type == SAMPDRV_RECORD_FORK && scope->targets &&
	    thread_group_leader(event->task))
		assign_bit(event->task->tgid, scope->targets,
			   scope->follows_children &&
				   sampdrv_scope_is_target(scope, event->parent));
	if (event->type == SAMPDRV_RECORD_EXIT && scope->spaces)
		sampdrv_spaces_exit(scope->spaces, event->task);

	/* Until a CPU has its rings, hotplug lets only its own kernel threads run there. */
	if (!cpu)
		return;
	if (enters_cgroup(scope, event))
		report_cgroup(cpu, event->task);
	if (event->type != SAMPDRV_RECORD_CGROUP &&
	    sampdrv_scope_tracks(scope, event->task, &ids)) {
		describe(cpu, event, ids);
		write_record(cpu, cpu->scratch);
	}
}

/*
 * Every hook runs in task context, so with preemption off each sideband ring and scratch buffer has
 * one writer. The RCU read lock keeps the collections alive: it pairs with synchronize_rcu() in
 * sampdrv_collection_destroy(), and with that in sampdrv_scope_add_cgroup(). A collection that ends
 * just after the test of its state gets one more record, which does no harm.
 */
static void report(const struct sideband_event *event)
{
	struct sampdrv_collection *collection;

	rcu_read_lock();
	preempt_disable();
	list_for_each_entry_rcu(collection, &sampdrv_collections, link) {
		if (READ_ONCE(collection->state) != SAMPDRV_STATE_ENDED)
			report_to_collection(collection, event);
	}
	preempt_enable();
	rcu_read_unlock();
}

static void on_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	report(&(struct sideband_event){
		.type = SAMPDRV_RECORD_FORK, .task = child, .parent = parent });
}

static void on_exec(void *unused, struct task_struct *task, pid_t old_tid,
		    struct linux_binprm *program)
{
	report(&(struct sideband_event){
		.type = SAMPDRV_RECORD_EXEC, .task = task, .old_tid = old_tid });
}

static void on_rename(void *unused, struct task_struct *task, const char *name)
{
	report(&(struct sideband_event){
		.type = SAMPDRV_RECORD_RENAME, .task = task, .name = name });
}

static void on_exit(void *unused, SAMPDRV_EXIT_PARAMETERS(struct task_struct *task))
{
	report(&(struct sideband_event){ .type = SAMPDRV_RECORD_EXIT, .task = task });
}

static void on_move(void *unused, struct cgroup *cgroup, const char *path, struct task_struct *task,
		    bool whole_process)
{
	report(&(struct sideband_event){
		.type = SAMPDRV_RECORD_CGROUP, .task = task, .cgroup = cgroup });
}

static void on_mapping(struct vm_area_struct *vma)
{
	report(&(struct sideband_event){
		.type = SAMPDRV_RECORD_MAPPING, .task = current, .vma = vma });
}

static struct sampdrv_hook hooks[] = {
	{ "sched_process_fork", on_fork }, { "sched_process_exec", on_exec },
	{ "task_rename", on_rename },	   { "sched_process_exit", on_exit },
	{ "cgroup_attach_task", on_move },
};

static DEFINE_MUTEX(hooks_lock);
static unsigned int users; /* under hooks_lock */

static int install_hooks(void)
{
	int error;

	check_trace_callback_type_sched_process_fork(on_fork);
	check_trace_callback_type_sched_process_exec(on_exec);
	check_trace_callback_type_task_rename(on_rename);
	check_trace_callback_type_sched_process_exit(on_exit);
	check_trace_callback_type_cgroup_attach_task(on_move);
	error = sampdrv_tracepoints_attach(hooks, ARRAY_SIZE(hooks), NULL);
	if (error)
		return error;
	error = sampdrv_mappings_attach(on_mapping);
	if (error)
		sampdrv_tracepoints_detach(hooks, ARRAY_SIZE(hooks), NULL);
	return error;
}

int sampdrv_sideband_get(void)
{
	int error = 0;

	mutex_lock(&hooks_lock);
	if (!users)
		error = install_hooks();
	if (!error)
		users++;
	mutex_unlock(&hooks_lock);
	return error;
}

void sampdrv_sideband_put(void)
{
	mutex_lock(&hooks_lock);
	if (!--users) {
		sampdrv_mappings_detach();
		sampdrv_tracepoints_detach(hooks, ARRAY_SIZE(hooks), NULL);
	}
	mutex_unlock(&hooks_lock);
}
