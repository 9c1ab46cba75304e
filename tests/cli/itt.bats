#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Instrumented programs and runsa, on this machine. tests/itt has the slower tests.
# shellcheck disable=SC2016 # jq expands its own variables

load ../itt/itt

@test "a program in its own pid and time namespaces is attached late and twice, and has every task" {
	launch unshare --pid --fork --kill-child --time --monotonic 86400 "$PROGRAM" open take-off=2 serve -
	order
	inner=$(pgrep -P "$APP")
	attach first -pid "$inner"
	order serve=5 close land=1
	finish first
	tasks_hold first "sound and counts(\"request\"; 5; 0) and (task(\"request\").total | between($(took)))
		and counts(\"parse\"; 5; 0) and counts(\"session\"; 1; 1) and counts(\"flight\"; 2; 2)"
	lease_is "$inner" = 0
	order burst=100 open=2
	attach second -pid "$inner"
	order work=3
	finish second
	tasks_hold second "sound and counts(\"request\"; 3; 0) and (task(\"request\").total | between($(took)))
		and counts(\"parse\"; 3; 0) and counts(\"session\"; 3; 3) and counts(\"flight\"; 1; 1)"
	tasks_hold second '(task("flight").total - .elapsed_time | fabs) < 0.000002'
	tasks_hold second '[.rows[] | [.thread, .inner_pid]] == [["a worker with a long name", 1]]' \
		-group-by thread,pid -filter task=request
}

@test "a thread in a pid namespace keeps its name, though it has ended before runsa hears of it" {
	launch unshare --pid --fork --kill-child "$PROGRAM" burst -
	order
	attach out -pid "$(pgrep -P "$APP")"
	kill -STOP "$PID"
	order work
	kill -CONT "$PID"
	finish out
	tasks_hold out '[.rows[] | [.thread, .count]] == [["a worker with a long name", 1]]' \
		-group-by thread -filter task=request
}

@test "a program built for musl has the same library, and its samples fall into its tasks" {
	launch "$ITT/program-musl" -
	order
	attach out -pid "$APP"
	order spin=50 serve=10
	finish out
	tasks_hold out 'sound and counts("request"; 10; 0)'
	holds out '[rows(.function | test("^in_"))[] | [.function, .task]] | sort ==
		[["in_none", "[no task]"], ["in_parse", "parse"], ["in_request", "request"]]' -group-by function,task
	holds out '[rows(.function | test("^in_"))[].function] | sort == ["in_parse", "in_request"]' -filter task=request
}

@test "frames, regions, events, markers, counters and a program's own clock" {
	launch "$PROGRAM" all=1 -
	order
	attach out -pid "$APP"
	order all=4
	finish out
	tasks_hold out 'sound and ([.rows[] | [.task, .kind, .count]] | sort) == [["func@0xabc0", "task", 4],
		["lasting", "event", 4], ["load", "counter", 4], ["parse", "marker", 4], ["queue", "counter", 8],
		["request", "task", 1], ["session", "region", 4], ["test", "frame", 4], ["tick", "event", 4]]
		and (task("queue") | [.lowest, .highest, .last]) == [4, 11, 10]
		and (task("load") | [.lowest, .last]) == [-1.5, 1.5]
		and (task("request").total | between([0.000249999, 0.000250001]))
		and task("tick").total == 0 and task("test").total >= task("lasting").total
		and task("lasting").total >= 0.004'
}

@test "a child and a new program have tasks of their own, and what is open at a death is cut" {
	launch "$PROGRAM" open -
	order
	attach out -pid "$APP"
	order burst=2 fork close open burst=3
	catch_up out
	order exec open burst=4
	catch_up out
	pkill -KILL -P "$APP"
	wait "$PID"
	tasks_hold out "sound and ([.rows[] | [.pid == $APP, .task, .count, .cut]] | sort) == [[false, \"parse\", 7, 0],
		[false, \"session\", 2, 2], [true, \"parse\", 2, 0], [true, \"session\", 1, 1]]" -group-by pid,task
}

@test "a program never waits for runsa, and what finds no room is counted" {
	launch "$PROGRAM" burst -
	order
	attach out -pid "$APP"
	kill -STOP "$PID"
	order burst=50000 open=260 close=260
	kill -CONT "$PID"
	finish out
	tasks_hold out '.lost_tasks > 30000 and ([.rows[].count] | add) + .lost_tasks == 50260
		and task("session").count == 250 and warned("ITT tasks were lost")'
}

@test "two collections share a program, and the death of one leaves its open tasks" {
	launch "$PROGRAM" open -
	order
	attach stays -pid "$APP"
	attach dies -pid "$APP"
	order burst=7
	catch_up dies
	kill -KILL "$PID"
	order burst=5
	finish stays
	tasks_hold dies '(.complete | not) and counts("parse"; 7; 0) and counts("session"; 1; 1)'
	tasks_hold stays 'sound and counts("parse"; 12; 0) and counts("session"; 1; 1)'
}

@test "a program resumes a collection that starts paused, and pauses its own part" {
	launch "$PROGRAM" burst -
	order
	attach out -pid "$APP" -start-paused
	order burst=100 resume burst=3
	await status_is out '.state == "running"'
	order spin=50 pause serve=3 resume
	runsa -command pause -r out
	order resume burst=100
	catch_up out
	status_is out '.state == "paused"'
	finish out
	tasks_hold out '[.rows[] | [.task, .count]] == [["parse", 3]] and warned("had called __itt_pause")'
	holds out '[rows(.function | test("^in_"))[].function] == ["in_none"]'
}

@test "code told of before the collection, and code that replaces it, have names and lines" {
	launch "$PROGRAM" compile=1 -
	order
	attach out -pid "$APP"
	order run=100 compile=2 run=100
	finish out
	holds out 'samples(.function == "method_1") > 0 and samples(.function == "method_2") > 0 and
		samples((.function | test("^method")) and .source_line == "script.js:7") > 0.9 * samples(true)' \
		-group-by function,source-line
}

@test "Debian's OpenMP library tells of its parallel regions" {
	mkfifo orders
	exec {input}<>orders
	# shellcheck disable=SC2086 # several words
	"${WITH_LIBRARY[@]}" KMP_BLOCKTIME=0 runsa $NATIVELY -no-stacks -no-summary \
		-e cpu-clock:u -r out -- "$ITT/regions" <orders &>said 3>&- &
	adopt $!
	await grep -qx 50 said
	catch_up out
	echo >&"$input"
	wait $!
	tasks_hold out 'sound and ([.rows[] | select(.kind == "frame" and (.task | test("omp.parallel"))).count] | add) == 25'
}

@test "shared buffers that are not what they claim get a note, and the others their tasks" {
	launch "$PROGRAM" burst -
	order
	local faults=(short huge unsealed newer frozen noise hollow code) pids=() fault
	for fault in "${faults[@]}"; do
		cp "$ITT/forger" "$fault"
		"./$fault" "$fault" >"$fault.log" 3>&- &
		adopt $!
		pids+=(-pid $!)
	done
	for fault in "${faults[@]}"; do await grep -q ready "$fault.log"; done
	attach out -pid "$APP" "${pids[@]}"
	await tasks_hold out 'warned("noise.*ring is damaged") and warned("hollow.*ring is damaged")'
	order burst=9
	finish out
	tasks_hold out '. as $report | .complete and counts("parse"; 9; 0) and warned("code.*generated code is damaged")
		and (warned("further processes") | not)
		and every("short", "huge", "unsealed", "newer", "frozen"; . as $name | $report | warned($name + ".*not from this version"))'
}

@test "a shared buffer that points at its holes gets no memory from the collector" {
	launch "$ITT/forger" sparse
	await grep -q ready said
	attach out -pid "$APP"
	touch go
	await tasks_hold out 'warned("generated code is damaged") and ([.rows[].count] | add) == 1024'
	finish out
	[ "$(stat -Lc %b "$(find "/proc/$APP/fd" -lname '/memfd:*')")" -lt $((2 * 2048)) ]
}
