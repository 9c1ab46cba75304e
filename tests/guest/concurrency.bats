#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Context switches on several CPUs.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting
load ../waits

setup_file() {
	boot_with_module --cpus 3
	hide_kernel_symbols
}

teardown_file() {
	guest_halt
}

teardown() {
	sweep_guest
}

# At a real-time priority, and with no limit on that, a thread that can run does.
@test "the histogram has the times for which one and two threads ran" {
	local sampler
	for sampler in timer driverless; do
		in_guest "sysctl -q kernel.sched_rt_runtime_us=-1
			collect stairs -collect concurrency -sampler $sampler -F 100 -- chrt -f 1 waits stairs 1500 >/share/stairs.json"
		schedule_holds concurrency "$SHARE/stairs" '(running(2) | within(10; $truth.two))
			and running(1) > 0.9 * $truth.one and running(1) < 1.5 * $truth.one
			and running(0) > 1 and running(3) == 0'
	done
	waits_hold "$SHARE/stairs" 'every(.rows[]; under("main") | not)'
}

# A CPU that the host holds up can find its short sleep over before it has begun.
@test "every wait is counted while threads cross CPUs, and a CPU comes and goes" {
	in_guest 'begin busy -collect lw -F 100
		waits rally 2000 &
		waits known 10 >/dev/null
		for state in 0 1; do echo $state >/sys/devices/system/cpu/cpu2/online; done
		taskset -c 2 waits bursts 50 >/dev/null; wait $!
		finish busy'
	waits_hold "$SHARE/busy" '(warned("lost") | not)
		and (waits(under("main;known;await_time") and .cause == "sleep") | . >= 8 and . <= 10)
		and (waits(under("main;bursts") and .cause == "sleep") | . >= 40 and . <= 50)
		and waits(under("main;rally") and .cause == "io" and .waker == "waits") > 500'
}
