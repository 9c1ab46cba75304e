#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Stacks at each instruction of a switch of tasks, where the CPU is on the next task's stack.

load stepping

@test "a switch of tasks has the stack of the task that is current" {
	local least=90
	[ "$VM_KERNEL" != debug ] || least=5 # KASAN's frames hold stale return addresses, which leave a doubt
	stepped switches 'entries switches 600'
	stacks_hold "$SHARE/switches" 'among(";(call_near|call_far|yield_back);.*;__switch_to(_asm)?;") |
		share(";(schedule|preempt_schedule[a-z_]*);__sched[a-z_]*;__switch_to|.missing frames.;__switch_to") == 100' -filter process=entries
	stacks_hold "$SHARE/switches" 'among(";__switch_to(_asm)?;") | share(";(call_near|call_far|yield_back);") >= 95 and
		whole >= '"$least" -filter process=entries
	# The scheduler calls its classes through retpolines.
	stacks_hold "$SHARE/switches" 'among(";(call_near|call_far|yield_back);") | share(";(__sched_yield|call_[a-z]+);.missing frames.;.*_thunk[^;]*;$") < 0.03'
}

@test "a switch of address spaces is not taken for a stack that is absent" {
	stepped spaces 'entries switches 300 & entries switches 300; wait'
	stacks_hold "$SHARE/spaces" 'among(";switch_mm_irqs_off;") | share("^entries;.broken: in the kernel") > 0 and
		whole + share("^entries;.broken: in the kernel") == 100' -filter process=entries
}
