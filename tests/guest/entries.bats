#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Stacks at each instruction of the kernel's entry and exit code.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load stepping

SYSCALL_CODE='(entry_SYSCALL|entry_SYSRET|syscall_return_via)[^;]*;'
TRAP_CODE='(asm_exc_page_fault|asm_sysvec[^;]*|error_entry|error_return|[^;]*restore_regs[^;]*|common_interrupt_return|native_irq_return_iret);'
ENTRY_LEAF="($SYSCALL_CODE|$TRAP_CODE|sync_regs;)\$"

# Each of these stacks is one that the workload really has.
TRUE_CALLERS='among(";(near|far|[a-z]+_(near|far));") | among("^entries;[^[]") |
	share(";main;(near;([a-z]+_near;|(?![a-z]+_far;))|detour;far;([a-z]+_far;|(?![a-z]+_near;)))") == 100'

# perf has no registers, or stale ones, in part of the entry code.
entry_code_is_whole() {
	local least=100
	[ "$SAMPLER" != driverless ] || least=25
	stacks_hold "$SHARE/$1" "among(\"$ENTRY_LEAF\") | whole >= $least" -filter process=entries
	stacks_hold "$SHARE/$1" "$TRUE_CALLERS" -filter process=entries
}

# Prints how many different instructions of those functions were sampled.
instructions_in() {
	"$RUNSA" -quiet -export perf-script -r "$SHARE/$1" -o - |
		awk -v code="^$2" '/^[^\t]/ { getline; if ($2 ";" ~ code && !seen[$1]++) count++ } END { print count + 0 }'
}

@test "a system call has its own caller, from its first instruction to its last" {
	local time=200 instructions=45
	[ "$VM_KERNEL" != debug ] || time=800 instructions=30 # its checks leave entry code few of the samples
	stepped calls "entries calls $time"
	entry_code_is_whole calls
	[ "$(instructions_in calls "$SYSCALL_CODE")" -ge "$instructions" ]
	# A function has no frame at its first and last instructions, which hides its caller from frame pointers.
	stacks_hold "$SHARE/calls" 'among(";call_(near|far);([^;]*;){0,4}__task_pid_nr_ns;") |
		share("(getppid|missing frames.);__task_pid_nr_ns;") == 100' -filter process=entries
}

@test "neither a page fault nor the next system call has the other's registers" {
	stepped faults 'entries faults 400'
	entry_code_is_whole faults
	# A tick can come anywhere, and shares some of that code.
	stacks_hold "$SHARE/faults" "among(\";(near|far);([a-z]+_(near|far);)?$SYSCALL_CODE\") | share(\";call_(near|far);$SYSCALL_CODE\") == 100"
	stacks_hold "$SHARE/faults" "(among(\";fault_(near|far);$TRAP_CODE\") | weight) > 500 * (among(\";call_(near|far);$TRAP_CODE\") | weight)"
}

@test "a kernel address in the user's stack pointer leads to no earlier entry's registers" {
	local kinds=(forged) time=300 kind
	# Only AMD has syscall in 32-bit code. Each such call ends in a signal, which is so slow on the
	# debugging kernel that a whole run has one sample in the entry code, or none.
	if [ "$VM_KERNEL" = debug ]; then
		time=900
	elif [[ $VM_PMU == amd-* ]]; then
		kinds+=(forged-32) time=900
	fi
	for kind in "${kinds[@]}"; do
		stepped "$kind" "entries $kind $time"
		stacks_hold "$SHARE/$kind" "among(\";$SYSCALL_CODE\$\") | length > 0 and share(\";fault_near;\") == 0" -filter process=entries
		sweep_guest
	done
}

@test "an interrupt has the stack that it interrupted" {
	stepped interrupts 'entries interrupts 200'
	entry_code_is_whole interrupts
	stacks_hold "$SHARE/interrupts" "among(\"^entries;[^[].*;(near|far);([a-z]+_(near|far);)?$TRAP_CODE\") | share(\";spin_(near|far);\") >= 60"
}

@test "so has an interrupt of the kernel" {
	stepped nested 'entries nested 60'
	stacks_hold "$SHARE/nested" 'among("getrandom;.*;asm_sysvec") |
		share(";main;(near;call_near|detour;far;call_far);") == 100 and share(";chacha_permute;asm_sysvec") > 10'
}

@test "a system call is known without its return address in rcx, as under FRED" {
	in_guest "collect fred -sampler ${SAMPLER:=pmu} -- entries no-rcx 300"
	stacks_hold "$SHARE/fred" 'among("getrandom;") | share(";main;(near;call_near|detour;far;call_far);") == 100'
}
