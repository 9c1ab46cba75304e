#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Instrumented programs at their limits, and over time.
# shellcheck disable=SC2016 # jq expands its own variables

load itt

@test "a flight recorder's window has its own tasks, and one that began long before" {
	launch "$PROGRAM" burst -
	order
	attach out -pid "$APP" -ring-buffer 2
	order open names=1
	catch_up out
	newest=$(find out/segments -type f | sort | tail -n 1)
	await test ! -e "$newest"
	order burst=6
	runsa -command dump -r out
	finish out
	tasks_hold out-dump* 'sound and ([.rows[].task] | sort) == ["parse", "session"] and counts("parse"; 6; 0)
		and counts("session"; 1; 1) and (task("session").total - .elapsed_time | fabs) < 0.000002'
}

@test "a flight recorder goes on telling of a shared buffer that it refused" {
	launch "$ITT/forger" short
	await grep -q ready said
	attach out -pid "$APP" -ring-buffer 1
	await test ! -e out/segments/00000001
	finish out
	tasks_hold out 'warned("forger.*its tasks are missing")'
}

@test "make install puts the library where the manual says" {
	make -s -C "$CHECKOUT" -o build/runsa install DESTDIR="$PWD/root"
	cmp root/usr/local/lib/runsa/librunsa-itt.so "$CHECKOUT/build/librunsa-itt.so"
	run -1 grep NEEDED <(readelf -d root/usr/local/lib/runsa/librunsa-itt.so)
}

@test "a program goes dormant after its collector's death, and the next one wakes it" {
	launch "$PROGRAM" burst -
	order
	attach dies -pid "$APP"
	kill -KILL "$PID"
	lease_is "$APP" != 0
	goes_dormant() { order burst && lease_is "$APP" = 0; }
	await goes_dormant
	attach out -pid "$APP"
	order burst=4
	kill -STOP "$PID"
	tasks_hold dies '.complete | not'
	await goes_dormant
	kill -CONT "$PID"
	catch_up out
	order serve=2
	finish out
	tasks_hold out 'counts("request"; 2; 0) and warned("went dormant while runsa was held up")'
}

@test "threads that come and go share slots, and no task is lost" {
	launch unshare --pid --fork --kill-child "$PROGRAM" burst -
	order
	attach out -pid "$(pgrep -P "$APP")"
	order churn=3000
	finish out
	tasks_hold out 'sound and counts("parse"; 3000; 0)'
}

@test "names and overlapped tasks beyond the room for them are told of" {
	launch "$PROGRAM" burst -
	order
	attach out -pid "$APP"
	order take-off=1000 land=1000 names=70000 take-off=5000 land=5000
	finish out
	tasks_hold out 'counts("[too many names]"; 1; 0) and task("flight").count + .lost_tasks == 6000
		and task("flight").count > 5000 and task("flight").cut == 0'
}

@test "a child has its parent's code, and no name outlasts the room for code" {
	launch "$PROGRAM" compile=1 fork burst -
	order
	attach child -pid "$(pgrep -P "$APP")"
	order run=100
	finish child
	holds child 'samples(.function == "method_1") > 0.9 * samples(true)'
	attach full -pid "$(pgrep -P "$APP")"
	order compile-much=17000 compile=2 run=200
	finish full
	holds full 'samples(.function | test("^method")) == 0 and warned("over 64 MB of generated code")'
}

@test "a program that has closed every descriptor is reached, and one that may have no file runs on" {
	launch "$PROGRAM" burst shut=100 -
	order
	attach out -pid "$APP"
	order burst=3
	finish out
	tasks_hold out 'sound and counts("parse"; 3; 0)'
	for limit in --fsize=4096 --as=100000000 --nofile=4; do
		"${WITH_LIBRARY[@]}" prlimit $limit "$PROGRAM" serve all take-off=3 land=3 compile fork work 3>&- 4>&- | grep -x work
	done
}

@test "a collector without the right to follow mappings goes through the program's descriptor" {
	launch "$PROGRAM" burst -
	order
	# shellcheck disable=SC2086 # several words
	background setpriv --bounding-set -sys_admin,-checkpoint_restore \
		runsa $NATIVELY -no-summary -no-stacks -e cpu-clock:u -r out -pid "$APP"
	await status_is out .state
	order burst=3
	finish out
	tasks_hold out 'sound and counts("parse"; 3; 0)'
}

@test "a flood of forged tasks does not hold up the collection, and a plain file is never opened" {
	mkdir root
	cc -static -D_GNU_SOURCE -I"$CHECKOUT/userspace" -o root/forger "$CHECKOUT/tests/itt/forger.c"
	unshare --mount sh -c 'mount --bind root root; cd root; pivot_root . .; exec /forger file' >file.log 3>&- &
	adopt $!
	file=$!
	launch "$ITT/forger" flood
	await grep -q ready said
	await grep -q ready file.log
	attach out -pid "$APP" -pid $file
	await tasks_hold out '.lost_tasks > 0 and (.rows | length) > 0' -limit 1
	finish out
	tasks_hold out '.complete and (.rows[0].task | length) <= 1023' -limit 1
	[ "$(od -An -j 8 -N 8 -t u8 root/memfd:runsa-itt)" -eq 0 ]
}

@test "code has its names long after the main thread has ended" {
	launch "$PROGRAM" compile=1 -
	order
	attach out -pid "$APP"
	order hand-over sleep=6000 compile=2 run=100
	finish out
	holds out 'samples(.function == "method_2") > 0 and samples(.function == "method_1") == 0'
}
