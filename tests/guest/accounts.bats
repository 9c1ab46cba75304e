#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# CPU time against the kernel's own account, on a CPU whose speed changes threefold twice a second.
# $SAMPLER says which sampler; guest time ignores the host's load.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting

setup_file() {
	boot_with_module --icount --quirk varying-speed
	hide_kernel_symbols
	guest 'cd /usr/local/bin; for name in first second; do cp burn $name; done
		install -m 4755 -o tester burn other_user'
}

teardown_file() {
	guest_halt
}

setup() {
	USE="-sampler ${SAMPLER:=pmu}"
	# Without the driver, what a process does after the last drain is only estimated. Stacks bring more
	# drains, and at this rate the emulated CPU keeps up with their copies.
	if [ "$SAMPLER" = driverless ]; then RATE='-F 300'; else RATE=-no-stacks; fi
}

teardown() {
	sweep_guest
}

# timed NAME COMMAND: for a guest's bash, which notes the command's CPU time as the kernel tells it.
timed() {
	echo "TIMEFORMAT=%U+%S; { time $2; } 2>/share/$1.time;"
}

# matches RESULT PROCESS...: each has the CPU time that was noted for it, within 5%.
matches() {
	local name
	for name in "${@:2}"; do
		holds "$SHARE/$1" "time(.process == \"$name\") | within(5; $(<"$SHARE/$name.time"))" -group-by process
	done
}

@test "each process has its own CPU time, and its percentage is of time" {
	in_guest "collect each $USE $RATE -- bash -c '$(timed first 'first 1250') $(timed second 'second 1250')'"
	matches each first second
	holds "$SHARE/each" '.not_sampled_time == 0
		and (.cpu_time as $all | every(.rows[]; . as $row | .percent | near(100 * $row.cpu_time / $all; 0.1)))' -group-by process
	# The CPU alternates between 6 and 2 GHz.
	holds "$SHARE/each" '.events[0].name == "cpu-clock" or (.frequency | within(25; 4e9))'
}

@test "so it has in a profile of the whole system" {
	in_guest "begin system $USE $RATE -a; $(timed first 'first 1250') $(timed second 'second 1250') finish system"
	matches system first second
}

@test "a cgroup with a quota of 0.3 CPUs uses 30%" {
	in_guest "echo +cpu >/sys/fs/cgroup/cgroup.subtree_control; mkdir /sys/fs/cgroup/pod
		echo 30000 100000 >/sys/fs/cgroup/pod/cpu.max
		(echo \$BASHPID >/sys/fs/cgroup/pod/cgroup.procs; exec burn forever) &>/dev/null &
		first forever &>/dev/null & sleep 0.3
		collect pod $USE $RATE -cgroup /pod -duration 2; kill \$!"
	holds "$SHARE/pod" '(.cpu_use | within(5; 30)) and .not_sampled_time == 0'
}

# The kernel's account of a thread ends some microseconds before the thread does.
@test "threads and processes that are shorter than a period are all there" {
	local manner
	for manner in threads processes; do
		in_guest "collect $manner $USE -no-stacks -F 3000 -- requests $manner 2000 200 >/share/time"
		holds "$SHARE/$manner" "(.cpu_time | within(5; $(<"$SHARE/time"))) and .not_sampled_time < .cpu_time / 20
			and samples(.function == \"request\") > 400"
	done
}

@test "so is a program whose exec changes its credentials" {
	in_guest "collect setuid $USE $RATE -- bash -c '$(timed other_user 'other_user 1250')'"
	matches setuid other_user
	holds "$SHARE/setuid" '.not_sampled_time == 0 and (split_75 | near(75; 8))'
}

@test "-pid takes the descendants that there are, in any cgroup, and those to come" {
	in_guest "mkfifo /tmp/go /tmp/later; mkdir -p /sys/fs/cgroup/{master,worker,other}
		enter() { echo \$BASHPID >/sys/fs/cgroup/\$1/cgroup.procs; }
		(enter master; burn forever) &>/dev/null &
		(
			enter master
			(enter worker; (read -r </tmp/go; $(timed first 'first 1000') echo >/tmp/later); true) &
			read -r </tmp/later; (enter other; sleep 0.2; $(timed second 'second 1000')); wait
		) &>/dev/null &
		begin family $USE $RATE -pid \$!; echo >/tmp/go; ended family"
	holds "$SHARE/family" '.end_reason == "the target ended" and samples(.process == "burn") == 0' -group-by process
	matches family first second
}

@test "a command's child in a cgroup that is a target too counts once" {
	in_guest "mkdir -p /sys/fs/cgroup/job
		collect both $USE $RATE -cgroup /job -- bash -c '(echo \$BASHPID >/sys/fs/cgroup/job/cgroup.procs
			$(timed first 'first 1250')); $(timed second 'second 1250')'"
	holds "$SHARE/both" '.not_sampled_time < .cpu_time / 20 and .cpu_use < 101'
	matches both second
}

@test "-no-follow-child takes only the process named, with its threads" {
	in_guest "mkfifo /tmp/go; (burn forever & read -r </tmp/go; exec family 100) &>/dev/null &
		begin alone $USE $RATE -no-follow-child -pid \$!; echo >/tmp/go; ended alone"
	holds "$SHARE/alone" 'samples(.function | test("^(hot_[ab]|in_child)$")) == 0 and .not_sampled_time == 0
		and samples(.function == "in_thread") > 20 and samples(.function == "after_renaming") > 20'
}

@test "the time of samples that were lost is shown as not sampled, and not given to the others" {
	in_guest "mkfifo /tmp/go; ({ read -r </tmp/go; exec first forever; }) &>/dev/null &
		worker=\$!; begin lossy $USE -no-stacks -F 5000 -buffer-size 16 -pid \$worker
		signal lossy STOP; echo >/tmp/go; sleep 1; kill -STOP \$worker; signal lossy CONT; sleep 0.2
		finish lossy; cut -d ' ' -f 1 /proc/\$worker/schedstat >/share/time; kill -9 \$worker"
	holds "$SHARE/lossy" "(.cpu_time | within(5; $(<"$SHARE/time") / 1e9)) and warned(\"has no samples\")
		and time(.function == \"[not sampled]\" and .process == \"first\" and .samples == 0) > 0.75 * .cpu_time" \
		-group-by process,function
}
