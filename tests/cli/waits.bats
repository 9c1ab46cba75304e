#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Waits without the driver.
# shellcheck disable=SC2016,SC2086 # jq expands its own variables; NATIVELY is several words

load host
load ../waits

# Time on a CPU is no wait, and a loaded host can make it longer.
KNOWN='def is($name): waited(under("main;known;await_\($name)")) | within(10; $truth[$name]);
	is("first") and is("second") and is("pipe") and is("time")'

@test "waits have their times and stacks, and the report says what is missing" {
	runsa $NATIVELY -no-summary -collect locksandwaits -- waits known 10 >r000lw.json
	waits_hold r000lw "$KNOWN"' and warned("no known cause or waker")'
}

@test "the whole system has a command's waits" {
	runsa $NATIVELY -no-summary -collect threading -a -no-stacks -- waits bursts 200 >r000tr.json
	waits_hold r000tr 'waits(.cause == "other") >= 190' -filter process=waits
}

@test "a thread that is preempted waits in the run queue, and one CPU runs one at a time" {
	runsa $NATIVELY -no-summary -collect concurrency -- \
		taskset -c "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" \
		sh -c 'waits spin 200 & waits spin 200; wait'
	waits_hold r000cc 'waited(.process == "waits" and .cause == "run-queue") > 0.2'
	schedule_holds concurrency r000cc 'running(1) > 0.39 and running(2) == 0'
}

@test "the summary has the waits, the histogram or both" {
	run -0 runsa $NATIVELY -collect lw -- waits known 1
	[[ $output == *Waker* && $output != *'#####'* ]]
	run -0 runsa $NATIVELY -collect cc -- waits known 1
	[[ $output != *Waker* && $output == *'#####'* ]]
	run -0 runsa $NATIVELY -collect tr -- waits known 1
	[[ $output == *Waker* && $output == *'#####'* ]]
}

@test "lost switches are counted in every report" {
	begin result -collect lw -buffer-size 16 -- sh -c 'until [ -e go ]; do sleep 0.1; done; waits rally 2000; touch finished'
	kill -STOP "$PID"
	touch go
	await test -e finished
	kill -CONT "$PID"
	wait "$PID"
	holds result 'warned("^[0-9]{3,} records of context switches were lost") and .samples.lost < 1000'
}

@test "a flight recorder keeps the last waits, with their stacks" {
	runsa $NATIVELY -no-summary -collect lw -ring-buffer 2 -r result -- waits known 50
	waits_hold result 'waits(under("main;known;await_second") and .longest > 0.02) | . > 0 and . < 45' \
		-filter cause=other
}

# start_jam RESULT: sets JAM to the pid, once its two threads wait.
start_jam() {
	background sh -c "exec waits jam 0 >$1.json"
	JAM=$PID
	await sh -c "[ \$(grep -lE '^202 0x[0-9a-f]+ 0x80 0x2 ' /proc/$JAM/task/*/syscall | wc -l) = 2 ]"
}

has_waits() {
	"$RUNSA" -quiet -report waits -r "$1" -format json | is_true '[.rows[] | select(.stack)] | length == 2'
}

@test "a deadlock that began earlier has its mutexes, its stacks and all of the time" {
	start_jam result
	begin result -collect lw -pid "$JAM" -start-paused
	runsa -command resume -r result
	await has_waits result
	runsa -command stop -r result
	is_jammed result
}

@test "so it has in a flight recorder's later windows" {
	start_jam result-dump001
	begin result -collect lw -pid "$JAM" -ring-buffer 6
	await status_is result '.elapsed_time > 9'
	runsa -command dump -r result
	is_jammed result-dump001
}

@test "-cpu-mask is refused" {
	refused '-collect concurrency cannot be used with -cpu-mask' -collect concurrency -cpu-mask 0 -- true
}
