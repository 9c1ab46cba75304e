// SPDX-License-Identifier: GPL-2.0-only
#include "driver/tracking/mappings.h"

#include <asm/syscall.h>
#include <asm/unistd_32_ia32.h>
#include <linux/compat.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>

static_assert(__same_type(perf_event_mmap, void(struct vm_area_struct *)));
static_assert(__same_type(vm_stat_account, void(struct mm_struct *, vm_flags_t, long)));

static sampdrv_mapping_handler *mapping_handler;
static struct kprobe map_probe, grow_probe;
static struct kprobe *entry_probes[] = { &map_probe, &grow_probe };
static struct kretprobe move_probe;

/*
 * Where ftrace cannot serve a probe, it runs from a breakpoint. The kernel counts a breakpoint as
 * an NMI, because one could be anywhere, and then the allocator would warn about the handler's
 * calls. Ours are only in functions that a task calls without holding a spinlock, so the NMI count
 * is taken off while the handler runs. Interrupts stay off, so whoever holds a lock that the
 * handler takes must not wait for another CPU.
 */
static void report(struct vm_area_struct *vma)
{
	int nesting = in_nmi();

	if (!vma || !(vma->vm_flags & VM_EXEC))
		return;
	__preempt_count_sub(nesting);
	mapping_handler(vma);
	__preempt_count_add(nesting);
}

static int on_perf_event_mmap(struct kprobe *probe, struct pt_regs *regs)
{
	report((void *)regs_get_kernel_argument(regs, 0));
	return 0;
}

/* Whether the current task is in mremap(). If so, sets *@address to the old address. */
static bool is_in_mremap(unsigned long *address)
{
	struct pt_regs *user = task_pt_regs(current);
	int number = syscall_get_nr(current, user) & ~__X32_SYSCALL_BIT;
	unsigned long arguments[6];

	if (number != (in_ia32_syscall() ? __NR_ia32_mremap : __NR_mremap))
		return false;
	syscall_get_arguments(current, user, arguments);
	*address = arguments[0];
	return true;
}

/*
 * Reports a mapping that mremap() extends in place. Accounting for the pages is the one step of
 * that which all kernels share. Stacks are left out: one grows under a spinlock, and may do so for
 * a signal on the way out of any system call, mremap() included.
 */
static int on_vm_stat_account(struct kprobe *probe, struct pt_regs *regs)
{
	struct mm_struct *mm = (void *)regs_get_kernel_argument(regs, 0);
	vm_flags_t flags = regs_get_kernel_argument(regs, 1);
	long pages = regs_get_kernel_argument(regs, 2);
	unsigned long address;

	if ((flags & (VM_EXEC | VM_GROWSDOWN)) == VM_EXEC && pages > 0 && mm == current->mm &&
	    is_in_mremap(&address))
		report(find_vma(mm, address));
	return 0;
}

/* Nearly all moves are realloc()'s. Returning 1 spares those the cost of the return probe. */
static int on_copy_vma(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct vm_area_struct **source = (void *)regs_get_kernel_argument(regs, 0);

	return !((*source)->vm_flags & VM_EXEC);
}

static int on_copy_vma_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	report((void *)regs_return_value(regs));
	return 0;
}

int sampdrv_mappings_attach(sampdrv_mapping_handler *handler)
{
	int error;

	mapping_handler = handler;
	map_probe = (struct kprobe){ .symbol_name = "perf_event_mmap",
				     .pre_handler = on_perf_event_mmap };
	grow_probe = (struct kprobe){ .symbol_name = "vm_stat_account",
				      .pre_handler = on_vm_stat_account };
	move_probe = (struct kretprobe){ .kp.symbol_name = "copy_vma",
					 .entry_handler = on_copy_vma,
					 .handler = on_copy_vma_return };
	error = register_kprobes(entry_probes, ARRAY_SIZE(entry_probes));
	if (error)
		return error;
	error = register_kretprobe(&move_probe);
	if (error)
		unregister_kprobes(entry_probes, ARRAY_SIZE(entry_probes));
	return error;
}

void sampdrv_mappings_detach(void)
{
	unregister_kretprobe(&move_probe);
	unregister_kprobes(entry_probes, ARRAY_SIZE(entry_probes));
}

unsigned long sampdrv_mappings_missed(void)
{
	return READ_ONCE(map_probe.nmissed) + READ_ONCE(grow_probe.nmissed) +
	       READ_ONCE(move_probe.kp.nmissed) + READ_ONCE(move_probe.nmissed);
}
