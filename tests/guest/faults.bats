#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Each allocation under the driver's code fails in its turn.
# shellcheck disable=SC2016 # the guest expands its own variables
# Time limit: 120 minutes

load debugging

# Linux allocates a kretprobe's pool without __GFP_NOWARN, and so reports an injected fault there.
POOL_REPORT='vmalloc error:.*\n(?:(?!.*</TASK>).*\n)*?.*\] +objpool_init\+.*\n'
POOL_REPORT+='(?:(?!.*(?:WARNING|BUG):).*\n)*?.* pages reserved$'

teardown() {
	guest_halt
}

# exhaust SCENARIO SPARED [COMMAND OPTIONS]: nothing fails under the kernel's function SPARED.
# Kmemleak allocates inside vmalloc. When that is what fails, it says so and does without.
exhaust() {
	boot_debugging
	guest --timeout 300 "spared=$2"'
		set -- $(grep -m 1 -A 1 -i " t $spared$" /proc/kallsyms)
		for kind in /sys/kernel/debug/fail{slab,_page_alloc}; do
			echo 0x$1 >$kind/reject-start; echo 0x$4 >$kind/reject-end
		done'
	guest --timeout 1800 --allow 'kmemleak: Cannot allocate a scan area' --allow "$POOL_REPORT" \
		"${@:3}" "stress faults $1" | sed 's/^/# /' >&3
	nothing_is_left
}

# The module's constructors call the kernel's line counter, whose allocations are not the driver's.
@test "a failure in loading is reported as such, and leaves nothing behind" {
	exhaust loading __gcov_init --allow 'kobject_add_internal failed for sampdrv'
}

# Linux cannot remove a kprobe without memory, whoever placed it.
@test "so is one in a collection by the timer, with every hook" {
	exhaust timer disarm_kprobe_ftrace
}

@test "so is one in a collection by the counters" {
	exhaust pmu disarm_kprobe_ftrace
}

@test "so is one in a collection through perf's counters" {
	exhaust shared disarm_kprobe_ftrace
}

@test "a CPU comes online whatever fails in the driver" {
	exhaust hotplug disarm_kprobe_ftrace
}
