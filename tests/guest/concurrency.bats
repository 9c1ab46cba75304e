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

# At a real-time priority, and with no limit on that, a thread that can run does. Starting and ending
# take as long as the host makes them, so each step has a floor, and together they are the whole time.
@test "the histogram has the times for which none, one and two threads ran" {
	local sampler
	for sampler in timer driverless; do
		in_guest "sysctl -q kernel.sched_rt_runtime_us=-1
			collect stairs -collect concurrency -sampler $sampler -F 100 -- chrt -f 1 waits stairs 1500 >/share/stairs.json"
		schedule_holds concurrency "$SHARE/stairs" '.elapsed_time as $elapsed
			| running(0) > 0.9 * 1.5 and running(1) > 0.98 * $truth.one and running(2) > 0.98 * $truth.two
			and running(2) < 1.1 * $truth.two and running(3) == 0
			and (running(0) + running(1) + running(2) | within(1; $elapsed))'
	done
	waits_hold "$SHARE/stairs" 'waited(true) > 0.9 * (1.5 + 4.5) and every(.rows[]; under("main") | not)'
}

@test "every wait is counted while threads cross CPUs, and a CPU comes and goes" {
	in_guest 'cp /usr/local/bin/waits /tmp/roaming; cp /usr/local/bin/waits /tmp/returned
		begin busy -collect lw -F 100
		waits rally 2000 &
		/tmp/roaming naps 100 >/tmp/roaming.json
		for state in 0 1; do echo $state >/sys/devices/system/cpu/cpu2/online; done
		taskset -c 2 /tmp/returned naps 100 >/tmp/returned.json; wait $!
		finish busy; jq -s "{roaming: .[0], returned: .[1]}" /tmp/{roaming,returned}.json >/share/busy.json'
	waits_hold "$SHARE/busy" 'def counted($name): $truth[$name].switches as $switches | $switches > 0
			and waits(.process == $name and .cause == "sleep") == $switches
			and waits(.process == $name and .cause == "sleep" and under("main;naps")) >= 0.8 * $switches;
		(warned("lost") | not) and counted("roaming") and counted("returned")
		and waits(under("main;rally") and .cause == "io" and .waker == "waits") > 500'
}
