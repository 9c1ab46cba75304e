#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Machines with bad habits, or without counters. Each test has its own.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting

teardown() {
	guest_halt
}

@test "with no PMU, hotspots uses the timer and says so everywhere; hardware events are refused" {
	VM_PMU=none boot_with_module --icount
	run -0 in_guest 'collect timed -F 5000 -- burn 500'
	says 'Using the timer sampler' 'no usable performance counters'
	holds "$SHARE/timed" '.sampler == "timer" and (.sampler_reason | test("pmu, shared: .*no usable"))
		and (split_75 | near(75; 4))'
	run -0 "$RUNSA" -report hotspots -r "$SHARE/timed" -format csv
	says timer
	run -0 "$RUNSA" -export folded -r "$SHARE/timed" -o -
	says timer

	run guest 'runsa -e instructions -- true'
	fails 1 "'instructions'" 'no usable performance counters'
	run guest 'runsa -collect advanced-hotspots -- true'
	fails 1 '-collect hotspots'
	run guest 'runsa -sampler pmu -- true'
	fails 1 'no usable performance counters'
}

@test "counters that never interrupt are found out, with the module or without" {
	boot_with_module --icount --quirk no-interrupt
	in_guest 'collect timed -- burn 200; rmmod sampdrv; collect driverless -- burn 200'
	holds "$SHARE/timed" '.sampler == "timer" and samples(.function == "hot_a") > 100
		and (.sampler_reason | test("pmu, shared: .*raise no interrupt"))'
	holds "$SHARE/driverless" '.sampler == "driverless" and .events[0].name == "cpu-clock"
		and (.sampler_reason | test("interrupt")) and samples(.function == "hot_a") > 100'
}

@test "a counter that firmware holds is left alone, and the others are used" {
	local select=0x186 counter=0xc1
	[[ $VM_PMU == intel-* ]] || select=0xc0010202 counter=0xc0010203
	boot_with_module --icount --quirk firmware-counter --append nmi_watchdog=0
	in_guest "modprobe msr; setting=\$(rdmsr $select); count=\$(rdmsr -u $counter)
		collect beside -e cycles,branches,branch-misses:sa=5003,cache-references,cache-misses:sa=5003 \
			-e instructions,r00c0 -- burn 600
		[ \$(rdmsr $select) = \$setting ]
		((0x\$setting & 1 << 22))
		((\$(rdmsr -u $counter) - count > 1200000000))"
	holds "$SHARE/beside" '.sampler == "pmu" and (total("branches") | within(5; 6e7))'
}

@test "NMIs that come late are all claimed, through starts, stops and turns on the counters" {
	boot_with_module --quirk late-nmi --append 'nmi_watchdog=0 unknown_nmi_panic'
	hide_kernel_symbols
	local events overflows
	events=$(echo {cycles,instructions}{,:u}:sa=100003 {branches,cache-references}{,:u,:os=no}:sa=10007 | tr ' ' ,)
	overflows=$(in_guest "burn forever &>/dev/null & burn forever &>/dev/null &
		for round in 1 2 3 4 5 6; do
			before=\$(statistic overflows)
			collect late -sampler pmu -e $events -duration 300ms -- sleep 100
		done
		echo \$((\$(statistic overflows) - before))")
	holds "$SHARE/late" ".samples | .taken + 1 == $overflows and .taken == .stored + .lost + .filtered"
}

@test "a kernel in lockdown refuses the driver, with the reason" {
	boot_with_module
	run guest 'mount -t securityfs none /sys/kernel/security 2>/dev/null || true
		echo confidentiality >/sys/kernel/security/lockdown; runsa -sampler timer -- true'
	fails 1 'locked down'
}
