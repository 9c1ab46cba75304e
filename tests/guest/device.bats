#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The contract of /dev/sampdrv, who may use it, and how collections share a machine.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting

PERFMON='--inh-caps +perfmon --ambient-caps +perfmon'

setup_file() {
	boot_with_module
	hide_kernel_symbols
}

teardown_file() {
	guest_halt
}

teardown() {
	sweep_guest
}

@test "bad arguments are refused, and leave the file usable" {
	guest 'taskset -c 0 device_client arguments'
}

@test "arguments may be shorter or longer than the driver knows them" {
	guest 'device_client growth'
}

@test "records cannot be written, and an impossible tail only makes a ring full" {
	guest 'taskset -c 0 device_client protection'
}

@test "poll wakes at a quarter, and stored is what a reader finds" {
	guest 'taskset -c 0 device_client counts'
}

@test "fork, rename, mapping, exec and exit are reported, with their address spaces" {
	guest 'taskset -c 0 device_client sideband'
}

@test "unwind tables are checked, shared and bounded" {
	guest 'device_client tables'
}

@test "memory in the place of text is flagged, and identified only while that holds" {
	guest 'taskset -c 0 device_client copies'
}

@test "held files, tables and stack bytes are only for one with CAP_SYS_PTRACE" {
	in_guest "taskset -c 0 device_client files; as_tester $PERFMON taskset -c 0 device_client no-files"
}

@test "rings work in a memory cgroup, and are charged to it where the kernel can" {
	run -0 in_guest 'cd /sys/fs/cgroup; echo +memory >cgroup.subtree_control; mkdir charged
		(echo 0 >charged/cgroup.procs; cd; begin charged -sampler timer -buffer-size 32MB)
		bytes=$(<charged/memory.current); burn 100; finish charged; await "rmdir charged"; echo $((bytes >> 20))'
	holds "$SHARE/charged" '.sampler == "timer" and samples(.function == "hot_a") > 0'
	[ "$VM_KERNEL" = 5.10 ] || [ "${lines[-1]}" -ge 64 ]
}

@test "an unprivileged user and a user namespace's root are told what they lack" {
	run in_guest 'as_tester runsa -sampler pmu -r /tmp/refused -- true'
	fails 1 'no permission to open /dev/sampdrv' CAP_PERFMON
	run in_guest 'unshare -Ur runsa -sampler timer -r /tmp/refused -- true'
	fails 1 'no permission to open /dev/sampdrv'
	run in_guest 'as_tester runsa -r /tmp/refused -- true'
	fails 1 'no permission to open /dev/sampdrv' perf_event_paranoid
	guest '! [ -e /tmp/refused ]'
}

@test "CAP_PERFMON is enough, though not to pause the watchdog" {
	in_guest "as_tester $PERFMON runsa -no-summary -r /tmp/capable -- burn 200; keep capable"
	holds "$SHARE/capable" '.sampler == "shared" and (.sampler_reason | test("NMI watchdog"))
		and samples(.function == "hot_a") > 50'
}

@test "driverless needs no privilege for one's own processes, where the setting allows" {
	in_guest 'echo 2 >/proc/sys/kernel/perf_event_paranoid
		trap "echo 3 >/proc/sys/kernel/perf_event_paranoid" EXIT
		as_tester runsa -no-summary -r /tmp/own -- burn 200; keep own'
	holds "$SHARE/own" '.sampler == "driverless" and samples(.function == "hot_a") > 50 and warned("user")'
}

@test "an opener in a pid namespace sees only its tasks, by their numbers there" {
	in_guest 'burn forever &>/dev/null &
		apart runsa -no-summary -a -r /tmp/inside -- sh -c "echo \$\$ >/share/inside.pid; exec family 40"
		keep inside'
	holds "$SHARE/inside" '.sampler == "shared" and (.sampler_reason | test("within a container"))'
	holds "$SHARE/inside" 'balanced and .samples.filtered > 0 and samples(.process == "burn") == 0
		and every(.rows[]; .pid > 30000 or (.pid == 1 and .process == "runsa"))
		and samples(.function == "at_start" and .pid == '"$(<"$SHARE/inside.pid")"') > 10' \
		-group-by process,pid,function
}

@test "with no module, a driver's sampler is refused and auto does without" {
	run guest 'rmmod sampdrv; trap "insmod sampdrv.ko" EXIT; runsa -sampler pmu -- true'
	fails 1 'the sampdrv module is not loaded' 'insmod sampdrv.ko'
	in_guest 'rmmod sampdrv; trap "insmod sampdrv.ko" EXIT; collect without -- burn 100'
	holds "$SHARE/without" '.sampler == "driverless" and (.sampler_reason | test("not loaded"))'
}

@test "a pmu collection keeps perf out, and a second runsa names its owner" {
	in_guest 'begin first -sampler pmu'
	run guest 'perf stat -e cycles true'
	says busy
	run guest 'runsa -e cycles -r /tmp/second -- true'
	fails 1 "another collection holds the counters (runsa, pid $(guest 'cat /tmp/first.pid'))"
	in_guest 'collect second -- burn 100; finish first'
	holds "$SHARE/second" '.sampler == "timer" and (.sampler_reason | test("another collection"))'
	holds "$SHARE/first" '.complete and samples(.function == "hot_a") > 30'
}

@test "shared runs beside perf stat, perf record, the watchdog and more of runsa, and all are right" {
	in_guest 'perf stat -a -e instructions:u -x ";" -o /share/stat &>/dev/null & stat=$!
		perf record -a -e branches:u -c 20011 -o /tmp/perf.data &>/dev/null & record=$!
		await "ls -l /proc/$stat/fd | grep -c perf_event >/dev/null && [ -s /tmp/perf.data ]"
		! runsa -sampler pmu -- true 2>/share/refusal || exit 1
		begin one -e instructions:u:sa=200003; begin two -e instructions:u:sa=300007
		begin three -sampler timer; begin four -sampler timer
		[ "$(</proc/sys/kernel/nmi_watchdog)" = 1 ]
		taskset -c 0 burn 1500
		for name in one two three four; do signal $name INT; done
		kill -INT $stat $record; wait $stat $record || true
		for name in one two three four; do ended $name; done
		perf report -i /tmp/perf.data --comms burn --sort symbol -t ";" -F period,symbol --stdio >/share/report'
	grep 'perf or another profiler holds the counters' "$SHARE/refusal"
	local name
	for name in one two; do
		holds "$SHARE/$name" '.sampler == "shared" and (.sampler_reason | test("pmu: .*holds the counters"))
			and (weight(.module == "burn") | within(5; 1.5e9)) and (split_75 | near(75; 3))'
	done
	for name in three four; do holds "$SHARE/$name" 'balanced and (split_75 | near(75; 8))'; done
	awk -F ';' '{ n += $1 } END { print n; exit !(n > 1.45e9) }' "$SHARE/stat"
	awk -F ';' '/hot_a/ { a += $1 } /hot_b/ { b += $1 }
		END { print a, b; exit !(a / (a + b) > 0.72 && a / (a + b) < 0.78) }' "$SHARE/report"
}

@test "a full disk ends the collection with its cause, and keeps what was written" {
	run in_guest 'mkdir /tmp/small; mount -t tmpfs -o size=4m none /tmp/small
		burn forever &>/dev/null & target=$!
		(await "runsa -report hotspots -r /tmp/small/full | grep hot_a"; cat /dev/zero >/tmp/small/filler) &>/dev/null &
		runsa -e cycles:u:sa=100003 -pid $target -r /tmp/small/full'
	fails 1 'No space left on device' 'what was recorded until then is in'
	guest 'cp -r /tmp/small/full /share/; umount /tmp/small'
	holds "$SHARE/full" '(.complete | not) and balanced and samples(.function == "hot_a") > 0'
}
