#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# A collection with $SAMPLER goes on through hotplug and sleep, and the machine through runsa's death.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting

# The driver puts the counters back after sleep, so a test must look at what they counted.
EVENT=instructions:u:sa=1000003
[ "$SAMPLER" != timer ] || EVENT=cpu-clock

setup_file() {
	boot_with_module
	hide_kernel_symbols
	guest 'modprobe msr; for name in before after probe; do cp /usr/local/bin/burn /root/$name; done'
}

teardown_file() {
	guest_halt
}

teardown() {
	sweep_guest
}

# Sleep resets the 9P devices, and their driver does not know. The host wakes the guest: see --wake.
# QEMU leaves the BIOS's memory read-only on waking, so the BIOS cannot count the CPUs that it restarts,
# does not wait for them, and one may run wild. Opening the host bridge's PAM registers prevents that.
# The driver samples a CPU from the moment that it returns. Without it runsa has to notice, and
# `settle RESULT` waits for that.
SLEEP_LIBRARY='suspend_to_ram() {
	local driver=/sys/bus/virtio/drivers/9pnet_virtio devices
	devices=$(cd $driver; echo virtio*)
	umount /share /runsa
	for device in $devices; do echo $device >$driver/unbind; done
	echo deep >/sys/power/mem_sleep
	printf "\x30\x33\x33\x33\x33\x33\x33" |
		dd of=/sys/bus/pci/devices/0000:00:00.0/config bs=1 seek=$((0x59)) conv=notrunc status=none
	echo mem >/sys/power/state
	for device in $devices; do echo $device >$driver/bind; done
	mount -t 9p -o trans=virtio,msize=512000,ro checkout /runsa
	mount -t 9p -o trans=virtio,msize=512000,cache=mmap share /share
}
on_each_cpu() { taskset -c 0 "$@"; taskset -c 1 "$@"; }
settle() {
	[ '"$SAMPLER"' = driverless ] || return 0
	taskset -c 1 ./probe forever &>/dev/null &
	await "runsa -report hotspots -r /tmp/$1 -filter process=probe 2>&1 | grep hot_a >/dev/null"
	kill $!; gone $!
}
'
REPLUG='for state in 0 1; do echo $state >/sys/devices/system/cpu/cpu1/online; done'

each_cpu_was_sampled_before_and_after() {
	holds "$1" '.complete and balanced and .sampler == env.SAMPLER
		and warned("came online") == (.sampler == "driverless")
		and (rows(.function == "hot_a") | length == 4 and every(.samples > 10))
		and (.sampler == "timer" or every(rows(.function == "hot_a")[]; .events[] | within(25; 1.5e8)))' \
		-group-by process,cpu,function -filter process!=probe
}

@test "sleep clears the model's registers, on the first CPU too" {
	local select=0x187
	[[ $VM_PMU == intel-* ]] || select=0xc0010208
	in_guest --wake "$SLEEP_LIBRARY"'wrmsr -a '$select' 0xc0; suspend_to_ram; [ "$(rdmsr -a '$select' | xargs)" = "0 0" ]'
}

@test "every CPU is sampled after suspend and resume, and earlier data survives" {
	in_guest --wake "$SLEEP_LIBRARY begin slept -sampler $SAMPLER -e $EVENT
		on_each_cpu ./before 200; suspend_to_ram; settle slept; on_each_cpu ./after 200; finish slept"
	each_cpu_was_sampled_before_and_after "$SHARE/slept"
}

@test "so it is after going offline and online" {
	in_guest "$SLEEP_LIBRARY begin plugged -sampler $SAMPLER -e $EVENT
		on_each_cpu ./before 200
		$REPLUG; settle plugged; on_each_cpu ./after 200; finish plugged"
	each_cpu_was_sampled_before_and_after "$SHARE/plugged"
}

@test "and after doing so for seconds on end" {
	in_guest "$SLEEP_LIBRARY begin flapped -sampler $SAMPLER -e $EVENT
		on_each_cpu ./before 200
		end=\$((SECONDS + 5)); while ((SECONDS < end)); do $REPLUG; done
		settle flapped; on_each_cpu ./after 200; finish flapped"
	each_cpu_was_sampled_before_and_after "$SHARE/flapped"
}

@test "a CPU's return just before a pause or the end is not passed over" {
	in_guest "begin late -sampler $SAMPLER -e $EVENT; burn 20; $REPLUG; finish late
		begin paused -sampler $SAMPLER -e $EVENT; burn 20; $REPLUG
		runsa -command pause -r /tmp/paused; finish paused"
	for name in late paused; do
		holds "$SHARE/$name" '.complete and balanced and warned("came online") == (.sampler == "driverless")'
	done
}

@test "a result that is still being written says as much about a CPU's return as a finished one" {
	in_guest "$SLEEP_LIBRARY begin live -sampler $SAMPLER -e $EVENT
		$REPLUG; settle live; taskset -c 1 ./after 200
		await 'runsa -report hotspots -r /tmp/live -filter process=after 2>&1 | grep -c hot_a >/dev/null'
		signal live KILL; ended live"
	holds "$SHARE/live" '(.complete | not) and warned("came online") == (.sampler == "driverless")'
}

# dies_of COMMAND: which has $pid, that of runsa and of its group, and may use the cgroup "service".
dies_of() {
	# After sleep, Linux itself leaves the first CPU's watchdog without a counter.
	guest 'for state in 0 1; do echo $state >/proc/sys/kernel/nmi_watchdog; done'
	in_guest "mkdir -p /sys/fs/cgroup/service
		burn forever &>/dev/null & target=\$!
		(echo 0 >/sys/fs/cgroup/service/cgroup.procs; begin doomed -sampler $SAMPLER -e $EVENT)
		await 'runsa -report hotspots -r /tmp/doomed 2>&1 | grep -c hot_a >/dev/null'
		pid=\$(</tmp/doomed.pid); $1; ended doomed; kill \$target"
	holds "$SHARE/doomed" '(.complete | not) and balanced and samples(.function == "hot_a") > 0'
	# What still counts is the watchdog, on each CPU.
	in_guest 'await "! pgrep -x -r R,S,D sampdrv-guard >/dev/null"
		await "[ \$(</sys/module/sampdrv/refcnt) = 0 ] && [ \$(statistic enabled_counters) = 2 ]"
		[ "$(</proc/sys/kernel/nmi_watchdog)" = 1 ]
		[ "$(statistic running_counters)" = 2 ]
		taskset -c 0 perf stat -e instructions:u burn 10 2>&1 | grep -E "10,?[0-9]{3},?[0-9]{3}"
		rmmod sampdrv; insmod sampdrv.ko'
}

@test "after kill -9 of runsa, the counters stop, perf and the watchdog count, and the module unloads" {
	dies_of 'kill -9 $pid'
}

@test "and after kill -9 of its process group" {
	dies_of 'kill -9 -$pid'
}

@test "and of its cgroup" {
	dies_of 'kill_cgroup service'
}
