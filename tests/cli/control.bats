#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Controlling a collection: -command, pauses, the data limit, CPU masks and targets by name.
# shellcheck disable=SC2016,SC2086 # jq expands its own variables; NATIVELY is several words

load host

as_user() {
	setpriv --reuid "$1" --regid "$1" --clear-groups "${@:2}"
}

@test "stop returns once the result is whole, however long its path" {
	local result
	result=$(printf '%0200d/%0200d' 1 2)
	begin "$result" -- burn forever
	await status_is "$result" '.samples.stored > 50'
	run -0 runsa -command stop -r "$result/"
	holds "$result" '.complete and balanced and .end_reason == "-command stop" and samples(.function == "hot_a") > 0'
	[ ! -e "$result/control" ]
	wait "$PID"
	run runsa -command stop -r "$result"
	fails 1 'has ended'
}

@test "without -r, the latest collection that runs is meant" {
	run runsa -command status
	fails 1 'no collection of yours is running'
	begin first -- sleep 600
	begin second -- sleep 600
	begin killed -pid $$
	kill -9 "$PID" && wait "$PID" || true
	run runsa -command status -r killed
	fails 1 'was killed'
	run -0 runsa -command status
	says second running 'Target     sleep' 'of 1000 MB'
	runsa -command stop
	runsa -C STOP
	holds first .complete
	holds second .complete
	run runsa -command stop -r third
	fails 1 "there is no result at 'third'"
}

@test "a pause takes no samples, and what starts during it is named afterwards" {
	mkfifo go
	cp "$(command -v burn)" early
	begin out -start-paused -- sh -c './early 200; exec 3<go; exec burn forever'
	: >go
	status_is out '.state == "paused" and .samples.taken == 0'
	runsa -command resume -r out
	await status_is out '.state == "running" and .samples.stored > 100'
	runsa -command pause -r out
	run -0 runsa -command pause -r out
	says 'paused already'
	local before
	before=$(runsa -command status -r out -format json)
	await status_is out ".elapsed_time > $before.elapsed_time + 0.3"
	runsa -command stop -r out
	wait "$PID"
	holds out ".complete and .samples == $before.samples and samples(.module == \"early\") == 0
		and samples(.function == \"hot_a\") > 20 and every(.events[]; .estimated | not)
		and (.pauses | length) == 2 and .pauses[1].end == .elapsed_time"
}

@test "a mark keeps its text, wherever that stands among the options" {
	begin out -- sleep 600
	runsa -command mark 'load starts' -r out
	runsa -command mark -r out two words
	runsa -command mark -- $'-\e[2J'
	runsa -command mark
	runsa -command stop
	holds out '[.marks[].text] == ["load starts", "two words", "-\u001b[2J", ""] and .marks[3].time <= .elapsed_time'
}

@test "-resume-after resumes by itself" {
	begin out -resume-after 300ms -- burn forever
	await status_is out '.samples.stored > 0'
	runsa -command stop -r out
	holds out '.paused_time >= 0.3 and .pauses[0].begin == 0 and .cpu_time < .elapsed_time - .paused_time + 0.01'
}

@test "detach leaves the command running, and stop does not" {
	local command
	for command in stop detach; do
		begin $command -- sh -c "echo \$\$ >$command.pid; exec sleep 600"
		await test -s $command.pid
		adopt "$(<$command.pid)"
		runsa -command $command -r $command
		wait "$PID"
		holds $command .complete
	done
	kill -0 "$(<detach.pid)"
	[ ! -e "/proc/$(<stop.pid)" ]
}

@test "only the owner and root may give commands, even where all may write" {
	local place
	place=$(mktemp -d)
	cp "$RUNSA" "$place"
	chmod 755 "$place"
	cd "$place" || return
	SUDO_UID=4001 SUDO_GID=4001 begin out -- sleep 600
	run as_user 4002 ./runsa -command stop -r out
	fails 1 'only its owner and root'
	chmod -R a+rwX out
	run as_user 4002 ./runsa -command stop -r out
	fails 1 'only its owner and root'
	chmod -R go-rwx out
	status_is out '.state == "running"'
	as_user 4001 ./runsa -command stop
	wait "$PID"
	rm -r "$place"
}

@test "clients that stall, talk nonsense or have given up do not hold up the collection" {
	begin out -- burn forever
	python3 - "$PID" <<-'END'
		import os, signal, socket, subprocess, sys
		def connect():
		    client = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
		    client.connect("out/control")
		    return client
		silent = [connect() for _ in range(40)]
		deaf = connect()
		deaf.send(b"status\0")
		babbler = connect()
		babbler.send(b"\xff" * 100000)
		assert b"has no command" in babbler.recv(4096)
		os.kill(int(sys.argv[1]), signal.SIGSTOP)
		while "T (stopped)" not in open(f"/proc/{sys.argv[1]}/status").read():
		    pass
		with connect() as impatient:
		    impatient.send(b"stop\0")
		os.kill(int(sys.argv[1]), signal.SIGCONT)
		for command in "status", "status", "stop":
		    subprocess.run(["runsa", "-command", command, "-r", "out"], check=True)
	END
	holds out '.complete and balanced'
}

@test "a link in a result leads no command to another collection" {
	begin out -- sleep 600
	mkdir crafted
	cp out/version crafted
	ln -s ../out/control crafted/control
	run runsa -command stop -r crafted
	fails 1 'out of reach'
	runsa -command stop -r out
}

@test "the data limit is a normal stop that says so, and the command runs on to its end" {
	background runsa $NATIVELY -F 5000 -data-limit 0.004 -return-app-exitcode -r out -- \
		sh -c 'until [ -e go ]; do burn 50; done; exit 7'
	await grep -q 'The command runs on' log
	holds out .complete
	touch go
	wait "$PID" || echo "status $?" >>log
	run cat log
	says 'status 7' 'CPU Time'
	says 'Collection stopped: the data limit of 0.004 MB was reached'
	holds out '.complete and balanced and warned("-data-limit")'
	[ "$(cat out/segments/* | wc -c)" -ge 4194 ]
	begin none -data-limit 0 -- sleep 600
	status_is none '.data_limit_bytes == null'
	runsa -command stop
}

@test "after the data limit, a signal or the duration still ends the command" {
	background runsa $NATIVELY -F 5000 -data-limit 0.004 -return-app-exitcode -r signalled -- burn forever
	await grep -q 'The command runs on' log
	kill "$PID"
	wait "$PID" || echo "status $?" >>log
	grep -qx 'status 143' log
	run -143 runsa $NATIVELY -F 5000 -data-limit 0.0001 -duration 2 -return-app-exitcode -r timed -- burn forever
	says 'the data limit'
}

@test "a full disk does not end the command" {
	mkdir small
	background unshare --mount sh -c "mount -t tmpfs -o size=16m none small
		exec runsa $NATIVELY -e cpu-clock:u -F 10000 -r small/out -- sh -c '
			dd if=/dev/zero of=small/filler bs=4k; until [ -e go ]; do burn 50; done; touch ended'"
	await grep -q 'The command runs on' log
	touch go
	wait "$PID" || echo "status $?" >>log
	run cat log
	says 'No space left' 'status 1'
	[ -e ended ]
}

@test "-cpu-mask samples only its CPUs, and still hears what happens on the others" {
	local first last
	read -r first last < <(python3 -c 'import os; cpus = os.sched_getaffinity(0); print(min(cpus), max(cpus))')
	[ "$first" != "$last" ]
	begin out -cpu-mask " $last-$last,$last" -- sh -c "echo \$\$ >pid; exec taskset -c $first burn forever"
	await grep -q burn "/proc/$(await test -s pid && cat pid)/comm"
	taskset -pc "$last" "$(<pid)"
	await status_is out '.samples.stored > 100'
	runsa -command stop
	holds out "every(.rows[]; .cpu == $last) and samples(.function == \"hot_a\") > 20 and (.target | endswith(\"on CPU $last\"))
		and every(.events[]; .estimated | not)" -group-by cpu,function
}

@test "-target-process finds the comm, argv[0], the executable and a script, and never runsa" {
	local name=n$$ pids=()
	cp "$(command -v sleep)" "$name-program-with-a-long-name"
	background "./$name-program-with-a-long-name" 600
	pids+=("$PID")
	background bash -c "exec -a '$name: worker' sleep 600"
	pids+=("$PID")
	printf '#!/bin/sh\nread -r line <go\n' >"$name-script-with-a-long-name"
	chmod +x "$name"-script*
	mkfifo go
	background "./$name-script-with-a-long-name"
	pids+=("$PID")
	found() {
		rm -rf out
		runsa $NATIVELY -q -no-summary -duration 1ms -r out "${@:2}" &&
			holds out "[.target | scan(\"pid ([0-9]+)\")[0]] | join(\" \") == \"$1\""
	}
	await found "${pids[*]}" -target-process "$name-program-with-a-long-name" -target-process="$name" \
		-target-process "$name-script-with-a-long-name"
	rm "$name"-program*
	found "${pids[0]}" -target-process "$(pwd -P)/$name-program-with-a-long-name"
	run runsa $NATIVELY -target-process "$name-porgram-with-a-long-name"
	fails 1 'no running process is called' "did you mean $name-program-with-a-long-name?"
	cp "$RUNSA" "$name-self"
	run "./$name-self" $NATIVELY -target-process "$name-self"
	fails 1 'no running process is called'
}

@test "an attached target is never stopped, traced or forked" {
	background python3 -c 'import signal
ballast = bytearray(b"x") * (200 << 20)
print("ready", flush=True)
signal.pause()'
	local target=$PID before
	await grep -q ready log
	await grep -q '^State:.S' "/proc/$target/status"
	# Stopping or tracing it would wake it, and a fork would be its own work.
	traces() { grep -E '^(State|TracerPid|.*ctxt_switches)' "/proc/$target/status"; }
	before=$(traces)
	begin out -pid "$target"
	for command in pause resume mark; do runsa -command $command -r out; done
	[ "$(traces)" = "$before" ]
	runsa -command stop -r out
	wait "$PID"
	[ "$(traces)" = "$before" ]
}

@test "wrong commands and values are named, with what would be right" {
	refused "no command 'halt'" -command halt
	refused 'no -command cancel' -command cancel -r out
	refused "'r000hs' is neither" -command stop r000hs
	refused 'keep it to 1024 bytes' -command mark "$(printf %01025d 0)"
	refused "has no format 'csv'" -command status -format csv
	refused '-duration does not go with -command' -command stop -duration 1
	refused 'it includes the pause' -resume-after 5 -duration 5
	refused "-data-limit cannot be '-1'" -data-limit -1
	refused 'has no CPU 8000' -cpu-mask 0,8000
	refused "'other' could be another target" -target-process one other
	local value
	for value in 1-0 0- 0-1-2 0x1 ',' 99999 one; do refused "-cpu-mask cannot be '$value'" -cpu-mask "$value"; done
}
