#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# How the pmu sampler treats the machine, on $VM_PMU with two CPUs.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting

setup_file() {
	boot_with_module
	guest 'modprobe msr'
	hide_kernel_symbols
}

teardown_file() {
	guest_halt
}

setup() {
	case $VM_PMU in
	intel-*) SELECTS='0x186 0x187' OTHERS='0x38d 0x38f 0x38e' ;;
	amd-core) SELECTS=$(echo 0xc001020{0,2,4,6,8,a}) OTHERS='' ;;
	amd-v2) SELECTS=$(echo 0xc001020{0,2,4,6,8,a}) OTHERS='0xc0000300 0xc0000301' ;;
	esac
	case $VM_PMU in
	intel-v4) SELECTS+=' 0x188 0x189' ;;
	intel-v5) SELECTS+=" $(echo 0x18{8,9,a,b,c,d})" ;;
	intel-hybrid) SELECTS+=" $(echo 0x18{8,9,a,b})" ;;
	esac
}

teardown() {
	sweep_guest
	guest 'echo 1 >/proc/sys/kernel/nmi_watchdog'
}

# The setting alone can read 1 with no counter behind it.
watchdog_counts() {
	in_guest '[ "$(</proc/sys/kernel/nmi_watchdog)" = 1 ]
		[ "$(statistic running_counters)" = 2 ]
		! [ -e /run/runsa/watchdog-paused ]'
}

@test "the watchdog is paused, which is said, and really counts again afterwards" {
	watchdog_counts
	run -0 in_guest 'begin paused; cat /proc/sys/kernel/nmi_watchdog; burn 100; finish paused'
	[ "${lines[0]}" = 0 ]
	says 'the NMI watchdog is paused and perf cannot use the counters'
	holds "$SHARE/paused" '.sampler == "pmu" and .complete and .end_reason == "Ctrl-C"'
	watchdog_counts
}

@test "a watchdog that was off stays off" {
	guest 'echo 0 >/proc/sys/kernel/nmi_watchdog'
	in_guest 'collect quiet -sampler pmu -- burn 10; [ "$(statistic enabled_counters)" = 0 ]
		[ "$(</proc/sys/kernel/nmi_watchdog)" = 0 ]'
}

@test "taken is the model's own count of overflows, and every register is put back" {
	local registers="for register in $SELECTS $OTHERS; do rdmsr -a \$register; done" before overflows
	guest 'echo 0 >/proc/sys/kernel/nmi_watchdog'
	before=$(guest "$registers")
	[ -n "$before" ]
	overflows=$(in_guest 'before=$(statistic overflows)
		collect counted -sampler pmu -e cycles:sa=300007,instructions:sa=200003,branches -- \
			sh -c "burn 200 & burn 200; wait"
		echo $(($(statistic overflows) - before))')
	# One more proved that the interrupt arrives.
	holds "$SHARE/counted" "balanced and .samples.taken + 1 == $overflows"
	[ "$(guest "$registers")" = "$before" ]
}

@test "a sample of one event takes at most three register accesses" {
	local counts
	guest 'echo 0 >/proc/sys/kernel/nmi_watchdog'
	counts=$(in_guest 'nmis=$(statistic nmis) accesses=$(statistic nmi_msr_accesses)
		collect lean -sampler pmu -no-stacks -e instructions:u:sa=2000003 -- burn 400
		echo "{nmis: $(($(statistic nmis) - nmis)), accesses: $(($(statistic nmi_msr_accesses) - accesses))}"')
	# The ten are for the trial interrupt.
	holds "$SHARE/lean" ".samples.stored >= 195 and ($counts | .accesses <= 3 * .nmis + 10)"
}

@test "each CPU counts, whatever its type" {
	in_guest 'collect both -sampler pmu -e instructions:u:sa=200003,cache-misses:u:sa=1009 -- \
		sh -c "taskset -c 0 burn 200 & taskset -c 1 burn 200; wait"'
	holds "$SHARE/both" '(.rows | length) == 2 and every(.rows[].events;
		(.["instructions:u"] | within(5; 2e8)) and (.["cache-misses:u"] | within(10; 8e5)))' -group-by cpu
}

@test "after kill -9 of runsa's cgroup, the watchdog counts, perf works and the module unloads" {
	in_guest 'mkdir -p /sys/fs/cgroup/service
		(echo 0 >/sys/fs/cgroup/service/cgroup.procs; begin doomed -sampler pmu)
		! rmmod sampdrv || exit 1
		kill_cgroup service; ended doomed
		await "! pgrep -x -r R,S,D sampdrv-guard"
		# perf would scale up the counts of a task that moved between kinds of cores.
		taskset -c 0 perf stat -e instructions:u burn 10 2>&1 | tee /dev/stderr | grep -E "10,?[0-9]{3},?[0-9]{3}"
		await "rmmod sampdrv" # whichever killed process closed the device last may still be at it
		insmod sampdrv.ko'
	watchdog_counts
}

@test "if the watchdog's guardian is killed too, the next runsa brings it back" {
	in_guest 'begin doomed -sampler pmu; pkill -9 -x sampdrv-guard; signal doomed KILL; ended doomed
		[ "$(</proc/sys/kernel/nmi_watchdog)" = 0 ]
		collect next -sampler timer -- true'
	watchdog_counts
}

@test "somebody else's NMI still reaches the kernel" {
	in_guest 'begin foreign -sampler pmu -e cycles:sa=1000000000; sleep 0.3'
	guest_nmi
	in_guest --expect 'NMI received for unknown reason|Dazed and confused|power saving' \
		'await "dmesg | grep Dazed"; finish foreign'
}

@test "a tool that overwrites the counters ends the collection, which says so and keeps its data" {
	guest 'echo 0 >/proc/sys/kernel/nmi_watchdog'
	run in_guest "burn forever &>/dev/null &
		(await 'runsa -command status -r /tmp/stolen -format json 2>/dev/null | jq -se \".[0].samples.stored > 0\" >/dev/null'
			for register in $SELECTS; do wrmsr -a \$register 0x4100c4; done) &
		runsa -sampler pmu -e branches,cache-references -r /tmp/stolen -no-summary"
	fails 1 "another tool overwrote the counters' registers" '/tmp/stolen'
	in_guest "keep stolen; for register in $SELECTS; do
			[ \$(rdmsr \$register) = 4100c4 ]; wrmsr -a \$register 0
		done"
	holds "$SHARE/stolen" 'balanced and warned("overwrote")'
}

@test "a CPU that comes online, or comes back, is sampled" {
	local sampler
	for sampler in pmu shared timer; do
		in_guest "online() { echo \$1 >/sys/devices/system/cpu/cpu1/online; }
			online 0; begin $sampler -sampler $sampler -F 2000
			online 1; taskset -c 1 family 20; online 0; online 1; taskset -c 1 burn 100
			finish $sampler"
		holds "$SHARE/$sampler" '.complete and balanced and samples(.function == "at_start") > 3
			and samples(.function == "hot_a") > 10' -filter cpu=1
	done
}
