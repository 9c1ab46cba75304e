// SPDX-License-Identifier: GPL-2.0-only
#include "driver/stack/entry.h"

#include <asm/cpu_entry_area.h>
#include <linux/sched/task_stack.h>

#include "driver/base/compat.h"
#include "driver/base/msr.h"

/* The most stack that the helpers of entry code use, such as clear_bhb_loop() and sync_regs(). */
#define HELPER_STACK 64

/* endbr64, swapgs, and the move of the user's stack pointer to where stashed_sp() finds it. */
#define SYSCALL_HEAD 16

/* All up to the switch of stacks. Only AMD's processors have syscall in 32-bit code. */
#define COMPAT_SYSCALL_HEAD 64

static unsigned long syscall_entry __ro_after_init;
static unsigned long compat_syscall_entry __ro_after_init;

void __init sampdrv_entry_init(void)
{
	syscall_entry = sampdrv_msr_read(MSR_LSTAR);
	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL)
		compat_syscall_entry = sampdrv_msr_read(MSR_CSTAR);
}

/* Without FRED, interrupts and exceptions from user mode arrive on the CPU's entry stack. */
static const struct pt_regs *entry_stack_regs(void)
{
	return (const struct pt_regs *)(cpu_entry_stack(smp_processor_id()) + 1) - 1;
}

static bool is_near(const struct pt_regs *frame, unsigned long sp)
{
	return (unsigned long)(frame + 1) - sp <= sizeof(*frame) + HELPER_STACK;
}

const struct pt_regs *sampdrv_entry_frame(const struct pt_regs *regs)
{
	const struct pt_regs *frame = task_pt_regs(current);

	if (!is_near(frame, regs->sp))
		frame = entry_stack_regs();
	return is_near(frame, regs->sp) ? frame : NULL;
}

/* Under KPTI, system calls use rsp as their scratch register for switching page tables. */
static bool holds_cr3(unsigned long sp)
{
	return boot_cpu_has(X86_FEATURE_PTI) &&
	       !((sp ^ native_read_cr3_pa()) & CR3_ADDR_MASK & ~PAGE_SIZE);
}

/* Where a system call keeps the user's stack pointer until it has a stack to push it on. */
static unsigned long stashed_sp(void)
{
	return this_cpu_read(cpu_tss_rw.x86_tss.sp2);
}

/* Around syscall and sysret, rsp is the user's, who may have made it look like any other place. */
static bool is_forged(const struct pt_regs *regs)
{
	return regs->sp >= TASK_SIZE_MAX && current->mm &&
	       (regs->ip - syscall_entry < SYSCALL_HEAD ||
		regs->ip - compat_syscall_entry < COMPAT_SYSCALL_HEAD || regs->sp == stashed_sp() ||
		regs->sp == task_pt_regs(current)->sp);
}

bool sampdrv_entry_in_syscall_gap(const struct pt_regs *regs)
{
	return regs->sp < TASK_SIZE_MAX || holds_cr3(regs->sp) || is_forged(regs);
}

/* Without a hardware frame, all is live but the stack pointer, and rcx has the return address. */
static const struct pt_regs *from_syscall(const struct pt_regs *regs, unsigned long sp,
					  struct pt_regs *user)
{
	*user = *regs;
	user->orig_ax = 0;
	user->ip = regs->cx;
	user->cs = task_pt_regs(current)->cs;
	user->sp = sp;
	return user;
}

/*
 * Registers are pushed and popped in the order of pt_regs, and none is cleared until all are
 * saved. So on the way in and on the way out, those below the stack pointer are live.
 */
static const struct pt_regs *from_frame(const struct pt_regs *regs, const struct pt_regs *frame,
					struct pt_regs *user)
{
	long live = regs->sp - (unsigned long)frame;

	if (live <= 0)
		return frame;
	*user = *regs;
	user->orig_ax = 0;
	memcpy((void *)user + live, (const void *)frame + live, sizeof(*frame) - live);
	return user;
}

const struct pt_regs *sampdrv_entry_user_regs(const struct pt_regs *regs, struct pt_regs *scratch)
{
	const struct pt_regs *saved = task_pt_regs(current), *frame = sampdrv_entry_frame(regs);
	unsigned long area = (unsigned long)get_cpu_entry_area(smp_processor_id());

	if (is_forged(regs))
		return NULL;
	if (sampdrv_entry_in_syscall_gap(regs))
		return from_syscall(regs, holds_cr3(regs->sp) ? stashed_sp() : regs->sp, scratch);
	/* The exception stacks are in this area. What runs there may have interrupted an entry. */
	if (!frame)
		return regs->sp - area < sizeof(struct cpu_entry_area) ? NULL : saved;
	/*
	 * The CPU pushes a hardware frame whole. Part of one is on the task's stack when a system
	 * call comes in, and on the entry stack when the exit code copies it from the saved one.
	 */
	if (regs->sp > (unsigned long)&frame->ip)
		return frame == saved ? from_syscall(regs, stashed_sp(), scratch) : saved;
	if (frame != saved && SAMPDRV_ERASES_STACK)
		return NULL;
	return from_frame(regs, frame, scratch);
}
