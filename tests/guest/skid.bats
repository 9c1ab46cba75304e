#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Events of one mode whose interrupts come late, on a job that changes mode every few hundred instructions.

load collecting

JOB='requests calls 800000 1'

setup_file() {
	boot_with_module --icount --quirk late-nmi
	hide_kernel_symbols
}

teardown_file() {
	guest_halt
}

counted_by_perf() {
	guest "perf stat -x, -e $1 $JOB 2>&1 >/dev/null" | awk -F, -v event="$1" '$3 == event { print $1 }' | grep -x '[0-9]\+'
}

@test "totals are those of perf stat, within 2%" {
	local mode sampler truth
	for mode in u k; do
		truth=$(counted_by_perf instructions:$mode)
		for sampler in pmu shared driverless; do
			in_guest "collect $mode -sampler $sampler -no-stacks -e instructions:$mode:sa=$((truth / 600)) -- $JOB"
			holds "$SHARE/$mode" "balanced and (total(\"instructions:$mode\") | within(2; $truth))"
		done
	done
}

@test "a sample of user mode that lands in the kernel goes to the code that called it" {
	local sampler
	for sampler in pmu shared driverless; do
		in_guest "collect user -sampler $sampler -e instructions:u:sa=400009 -- $JOB"
		holds "$SHARE/user" 'samples(.function | test("getppid")) > 20 and samples(.module == "[kernel]") < 0.1 * .samples.stored'
	done
}
