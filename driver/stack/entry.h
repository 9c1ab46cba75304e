/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finding the user's registers at any instruction of the kernel. An NMI can interrupt the entry and
 * exit code, and task_pt_regs() then still holds some or all of an earlier entry's registers. The
 * interrupted stack pointer shows how far that code has come, unless the user has forged it.
 *
 * Context: an interrupt, on the CPU that @regs are from. Safe in an NMI.
 */
#ifndef SAMPDRV_ENTRY_H
#define SAMPDRV_ENTRY_H

#include <linux/ptrace.h>

/* Notes where system calls enter the kernel. Called once, when the module is loaded. */
void sampdrv_entry_init(void);

/*
 * The pt_regs that entry code at @regs is saving or restoring, or that lie just above a helper
 * that it has called. NULL if @regs are deeper in the kernel, or on no kernel stack.
 */
const struct pt_regs *sampdrv_entry_frame(const struct pt_regs *regs);

/* Whether @regs are just after a syscall or just before a sysret, on no kernel stack. */
bool sampdrv_entry_in_syscall_gap(const struct pt_regs *regs);

/*
 * The user's registers, for a current task that has some and was interrupted at @regs in kernel
 * mode. They may be put together in @scratch. Returns NULL if they cannot be told.
 */
const struct pt_regs *sampdrv_entry_user_regs(const struct pt_regs *regs, struct pt_regs *scratch);

#endif
