/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The only place that knows how kernels differ. Stable kernels backport changes, so version numbers
 * say little: Kbuild compiles each file in probes/, and defines HAVE_NAME in features.h for those
 * that compile.
 */
#ifndef SAMPDRV_COMPAT_H
#define SAMPDRV_COMPAT_H

#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/pid_namespace.h>
#include <linux/sched/rt.h>
#include <net/genetlink.h>

#include "features.h"

#ifdef HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif

#if !defined(CONFIG_X86_64) || !defined(CONFIG_X86_LOCAL_APIC)
#error "sampdrv needs an x86-64 kernel"
#endif
#if !defined(CONFIG_PERF_EVENTS) || !defined(CONFIG_KPROBES) || !defined(CONFIG_TRACEPOINTS)
#error "sampdrv needs CONFIG_PERF_EVENTS, CONFIG_KPROBES and CONFIG_TRACEPOINTS"
#endif
#ifndef CONFIG_CGROUP_PERF
#error "sampdrv needs CONFIG_CGROUP_PERF"
#endif
#ifndef CONFIG_NET
#error "sampdrv needs CONFIG_NET, for generic netlink"
#endif
#ifndef CAP_PERFMON
#error "sampdrv needs a kernel that has CAP_PERFMON, such as Linux 5.10 or later"
#endif
#ifdef CONFIG_PREEMPT_RT
#error "sampdrv cannot run under CONFIG_PREEMPT_RT, where a kprobe may not look up a path"
#endif

#ifndef HAVE_VM_FLAGS_MOD
static inline void vm_flags_mod(struct vm_area_struct *vma, vm_flags_t set, vm_flags_t clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

/*
 * Older kernels mark a page that is charged to a memory cgroup with a page type, and a page that
 * has a type cannot be mapped into user space.
 */
#ifdef HAVE_PAGE_KMEMCG
#define SAMPDRV_GFP_MAPPABLE GFP_KERNEL
#else
#define SAMPDRV_GFP_MAPPABLE GFP_KERNEL_ACCOUNT
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef HAVE_FIND_GE_PID
#define find_ge_pid(first, namespace) \
	((struct pid *)idr_get_next(&(namespace)->idr, &(int){ first }))
#endif

#ifndef HAVE_FILE_USER_PATH
#define file_user_path(file) (&(file)->f_path)
#endif

#ifndef HAVE_INODE_GET_MTIME
#define inode_get_mtime(inode) ((inode)->i_mtime)
#endif

#ifndef HAVE_INODE_GET_CTIME
#define inode_get_ctime(inode) ((inode)->i_ctime)
#endif

/*
 * While a task is in an emulated vsyscall, older kernels answer any fault outside an interrupt with
 * a signal, even one that the caller is prepared for.
 */
#ifdef HAVE_SIG_ON_UACCESS_ERR
#define sampdrv_fault_would_signal() (current->thread.sig_on_uaccess_err)
#else
#define sampdrv_fault_would_signal() false
#endif

/*
 * array_index_nospec() for a user address. Without five-level paging the limit is a constant that
 * is too wide for that macro's instruction, so it is hidden from the compiler.
 */
static __always_inline u64 sampdrv_user_address_nospec(u64 address)
{
	u64 limit = TASK_SIZE_MAX;

	if (__builtin_constant_p(limit))
		OPTIMIZER_HIDE_VAR(limit);
	return array_index_nospec(address, limit);
}

/* Tasks that never run in user mode, though they may have an address space. */
#ifdef PF_USER_WORKER
#define SAMPDRV_PF_KERNEL_ONLY (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER)
#else
#define SAMPDRV_PF_KERNEL_ONLY (PF_KTHREAD | PF_IO_WORKER)
#endif

/* Only ORC keeps a stack pointer, and only ORC goes on after an error. */
#ifdef CONFIG_UNWINDER_ORC
#define sampdrv_unwind_sp(state) ((state)->sp)
#else
#define sampdrv_unwind_sp(state) ((void)(state), 0UL)
#endif

/*
 * A kernel that erases its stack on exit saves the registers a second time, at another place on the
 * entry stack.
 */
#define SAMPDRV_ERASES_STACK \
	(IS_ENABLED(CONFIG_GCC_PLUGIN_STACKLEAK) || IS_ENABLED(CONFIG_KSTACK_ERASE))

#ifdef HAVE_EXIT_GROUP_DEAD
#define SAMPDRV_EXIT_PARAMETERS(...) __VA_ARGS__, bool group_dead
#else
#define SAMPDRV_EXIT_PARAMETERS(...) __VA_ARGS__
#endif

#ifdef task_is_running
#define sampdrv_task_state(task) READ_ONCE((task)->__state)
#else
#define sampdrv_task_state(task) READ_ONCE((task)->state)
#define task_is_running(task) (sampdrv_task_state(task) == TASK_RUNNING)
#endif

/*
 * The state in which a task leaves its CPU. Older kernels do not pass it to the tracepoint. There
 * the hook reads it from the task, and may find TASK_WAKING if a waker on another CPU was faster.
 */
#ifdef HAVE_SWITCH_STATE
#define SAMPDRV_SWITCH_PARAMETERS(...) __VA_ARGS__, unsigned int state_before
#define sampdrv_switch_state(previous) ((void)(previous), state_before)
#else
#define SAMPDRV_SWITCH_PARAMETERS(...) __VA_ARGS__
#define sampdrv_switch_state(previous) sampdrv_task_state(previous)
#endif

/*
 * Whether a runnable task waits for its cgroup's quota. Newer kernels stop each task on its way to
 * user mode. Older ones take its group off the parent's queue, with the tasks still on the group's.
 */
static inline bool sampdrv_task_is_throttled(const struct task_struct *task)
{
#if defined(HAVE_TASK_THROTTLED)
	return task->throttled;
#elif defined(CONFIG_CFS_BANDWIDTH)
	const struct sched_entity *group;

	if (rt_task((struct task_struct *)task) || !task->se.on_rq)
		return false;
	for (group = task->se.parent; group; group = group->parent) {
		if (!group->on_rq)
			return true;
	}
	return false;
#else
	return false;
#endif
}

/* If the kernel cannot restrict a multicast group to administrators, the family has no group. */
#ifdef GENL_MCAST_CAP_SYS_ADMIN
#define SAMPDRV_ADMINISTRATORS_ONLY .flags = GENL_MCAST_CAP_SYS_ADMIN
#define SAMPDRV_GROUP_COUNT 1
#elif defined(HAVE_GROUP_CAP_SYS_ADMIN)
#define SAMPDRV_ADMINISTRATORS_ONLY .cap_sys_admin = 1
#define SAMPDRV_GROUP_COUNT 1
#else
#define SAMPDRV_ADMINISTRATORS_ONLY
#define SAMPDRV_GROUP_COUNT 0
#endif

#endif
