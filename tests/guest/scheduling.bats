#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Causes of waits, and every kind of target, on one CPU whose time ignores the host's load.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting
load ../waits

setup_file() {
	boot_with_module --icount
	hide_kernel_symbols
	guest 'echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
		mkdir -p /sys/fs/cgroup/limited/inner
		echo 10000 50000 >/sys/fs/cgroup/limited/cpu.max
		echo +cpu >/sys/fs/cgroup/limited/cgroup.subtree_control
		printf "#!/bin/sh\necho 0 >/sys/fs/cgroup/limited/inner/cgroup.procs; exec \"\$@\"\n" >/usr/local/bin/limited
		chmod +x /usr/local/bin/limited; cp /usr/local/bin/{waits,rival}'
}

teardown_file() {
	guest_halt
}

teardown() {
	guest 'pkill -9 -x "waits|rival" || true'
	sweep_guest
}

@test "two threads on one CPU wait in the run queue" {
	in_guest 'collect queue -collect lw -- sh -c "rival spin 200 >/dev/null & waits spin 200; wait" >/share/queue.json'
	waits_hold "$SHARE/queue" '$truth.held_up > 0.15 and waited(.cause == "quota") == 0
		and (waited(.process == "waits" and .cause == "run-queue" and under("main;bursts")) | within(5; $truth.held_up))
		and waited(.process == "sh" and .cause == "child") > 0.3'
}

@test "a spinner waits for the quota of a cgroup above its own" {
	in_guest 'collect spinner -collect lw -- limited waits spin 200 >/share/spinner.json'
	waits_hold "$SHARE/spinner" '$truth.held_up > 0.6
		and (waited(under("main;bursts")) | within(5; $truth.held_up))
		and waited(.cause == "quota" and under("main;bursts")) > 0.85 * $truth.held_up'
}

# They also queue behind runsa, for as long as it happens to work, so the kernel's account is the referee.
@test "so does a thread that is in the run queue when the quota runs out" {
	in_guest 'throttled() { awk "/^throttled_usec/ { print \$2 }" /sys/fs/cgroup/limited/cpu.stat; }
		before=$(throttled)
		collect crowd -collect lw -- limited sh -c "for i in 1 2 3; do waits spin 100 & done; wait" >/tmp/crowd.json
		jq -s "{held_up: map(.held_up) | add, throttled: (($(throttled) - $before) / 1e6)}" /tmp/crowd.json >/share/crowd.json'
	waits_hold "$SHARE/crowd" 'def mine($cause): under("main;bursts") and .cause == $cause;
		(waited(mine("quota")) | within(15; 3 * 1.2) and within(10; 3 * $truth.throttled))
		and (waited(mine("quota") or mine("run-queue")) | within(2; $truth.held_up))
		and waited(mine("run-queue")) > 0.8 * 3 * 0.2'
}

@test "a thread that wakes while the quota is used up waits for the quota, and not in its sleep" {
	in_guest 'limited rival spin 100000 &>/dev/null &
		collect bursts -collect lw -- limited waits bursts 100 >/share/bursts.json'
	waits_hold "$SHARE/bursts" 'def mine($cause): under("main;bursts") and .cause == $cause;
		(waited(mine("sleep")) | within(5; $truth.slept))
		and (waited(mine("quota") or mine("run-queue")) | within(5; $truth.held_up))
		and waited(mine("quota")) > $truth.held_up * 0.6'
}

@test "the whole system has the same waits, and kernel threads' too" {
	in_guest 'collect all -collect threading -a -- waits known 10 >/share/all.json'
	waits_are_known "$SHARE/all" 10
	waits_hold "$SHARE/all" 'waits((.process | test("^(kworker|rcu)")) and .cause == "other") > 0'
}

@test "a cgroup's waits are its own" {
	in_guest 'mkdir /sys/fs/cgroup/app; rival known 1000 &>/dev/null &
		begin app -collect lw -cgroup /app
		(echo 0 >/sys/fs/cgroup/app/cgroup.procs; exec waits known 10) >/share/app.json
		finish app'
	waits_are_known "$SHARE/app" 10
	waits_hold "$SHARE/app" 'waits(.process == "rival") == 0'
}

@test "a deadlock that began earlier is found in a cgroup, on either side of a pause, and no other" {
	in_guest 'mkdir /sys/fs/cgroup/stuck; rival jam 0 &>/dev/null &
		(echo 0 >/sys/fs/cgroup/stuck/cgroup.procs; exec waits jam 0) >/tmp/stuck.json 2>&1 &
		await "[ -s /tmp/stuck.json ]"; sleep 0.1; cp /tmp/stuck.json /share; cp /tmp/stuck.json /share/plain.json
		runsa -no-summary -collect lw -sampler driverless -cgroup /stuck -duration 3 -r /tmp/plain; keep plain
		begin stuck -collect lw -cgroup /stuck
		sleep 3; runsa -command pause -r /tmp/stuck; sleep 1; runsa -command resume -r /tmp/stuck; sleep 3
		finish stuck'
	is_jammed "$SHARE/stuck"
	is_jammed "$SHARE/plain"
}

@test "a deadlock whose last switches were lost stays in a flight recorder's window" {
	in_guest 'mkfifo /tmp/go; (read -r </tmp/go; waits rally 2000; exec waits jam 0) >/tmp/late.json 2>&1 &
		begin late -collect lw -pid $! -buffer-size 16 -ring-buffer 4
		signal late STOP; echo >/tmp/go; await "[ -s /tmp/late.json ]"; sleep 0.1; signal late CONT
		sleep 10; cp /tmp/late.json /share; finish late'
	is_jammed "$SHARE/late"
}

@test "a blocked thread whose memory hangs its reader costs a note, however soon the collection ends" {
	in_guest 'waits trap 0 >/tmp/trap 2>&1 &
		await "[ -s /tmp/trap ]"; grep ready /tmp/trap
		for seconds in 1 8; do
			runsa -no-summary -collect lw -pid $! -duration $seconds -r /tmp/trapped$seconds; keep trapped$seconds
		done
		! pgrep runsa-blocked'
	holds "$SHARE/trapped1" '.complete and warned("could not be looked at")'
	holds "$SHARE/trapped8" '.complete and warned("could not be looked at")'
}

@test "in a pid namespace, the whole system is that namespace" {
	in_guest 'rival known 1000 &>/dev/null &
		apart runsa -no-summary -collect lw -a -r /tmp/inside -- waits known 10 >/share/inside.json
		keep inside'
	waits_are_known "$SHARE/inside" 10
	schedule_holds waits "$SHARE/inside" \
		'every(.rows[]; .pid > 30000 or (.pid == 1 and .process == "runsa"))' -group-by process,pid
}

@test "VTune's command line works on another user's process, whose waker is no target" {
	in_guest 'cd /tmp; mkfifo -m 666 gate; exec 3<>gate
		setpriv --reuid tester --regid tester --clear-groups sh -c "read line <gate; exec waits known 10" >/share/other.json &
		PID=$!
		await "grep -q pipe_read /proc/$PID/stack"
		runsa -collect locksandwaits -target-pid $PID >/share/summary 2>log &
		await "grep -q \"Collection started\" log"
		cp /bin/echo opener; ./opener >&3
		wait $!; mv r000lw other; keep other'
	waits_are_known "$SHARE/other" 10
	waits_hold "$SHARE/other" 'waits(.waker == "opener") > 0 and waits(.process == "opener") == 0'
	grep -q 'writer *await_pipe' "$SHARE/summary"
}

@test "a stop, a disk and a poll are told apart" {
	# The machine's own disk takes no time, so nothing would wait for it. Nor would a dd
	# that the loop device's worker could preempt.
	in_guest 'modprobe loop; truncate -s 1M /tmp/disk; losetup /dev/loop0 /tmp/disk
		collect causes -collect lw -- bash -c "sleep 0.5 & sleep 0.1; kill -STOP \$!; sleep 0.2; kill -CONT \$!
			chrt -f 1 dd if=/dev/zero of=/dev/loop0 bs=64K count=4 oflag=direct status=none; sleep 0.4 | read -t 0.3; wait"'
	waits_hold "$SHARE/causes" '(waited(.cause == "stopped") | within(20; 0.2))
		and waits(.process == "dd" and .cause == "disk") > 0
		and (waited(.process == "bash" and .cause == "io" and .object == "") | within(10; 0.3))'
}

@test "nothing is counted of a pause" {
	in_guest 'waits known 100000 &>/dev/null &
		begin paused -collect lw -pid $!
		sleep 1; runsa -command pause -r /tmp/paused; sleep 5; runsa -command resume -r /tmp/paused; sleep 1
		finish paused'
	waits_hold "$SHARE/paused" 'waits(under("await_second") and .cause == "futex") > 15
		and every(.rows[]; .longest < 0.5) and (warned("lost") | not)'
}

@test "with the smallest ring, every report tells how many switches were lost" {
	in_guest 'begin lossy -collect lw -buffer-size 16
		signal lossy STOP; waits rally 2000; signal lossy CONT
		finish lossy'
	holds "$SHARE/lossy" 'warned("^[0-9]{4,} records of context switches were lost")'
	waits_hold "$SHARE/lossy" 'warned("context switches were lost")'
}

@test "stacks that take too long to read are left out in part, and counted" {
	in_guest 'runsa -no-summary -collect lw -buffer-size 32M -r /tmp/deep -- waits deep 2000; keep deep'
	waits_hold "$SHARE/deep" 'warned("^[0-9]{3,} waits have no stack") and waits(under("rally")) > 20
		and waits(true) > 3900'
}

@test "without the driver or the right to sample the kernel, there are times but no stacks" {
	in_guest 'echo 2 >/proc/sys/kernel/perf_event_paranoid
		as_tester runsa -no-summary -collect lw -r /tmp/plain -- waits bursts 100 >/tmp/plain.json
		mv /tmp/plain.json /share; keep plain'
	waits_hold "$SHARE/plain" 'warned("as do the stacks of waits") and every(.rows[]; under("main") | not)
		and waits(.cause == "other") >= 100 and waited(.cause == "other") >= $truth.slept
		and waited(.cause == "other") < 1.1 * ($truth.slept + $truth.held_up)'
}
