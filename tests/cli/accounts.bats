#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Whose time a collection has, and how much of it, against the kernel's own account.
# shellcheck disable=SC2086,SC2016 # NATIVELY is several words; other shells expand their own variables

load host

# A master whose worker, two levels down, is there before the collection and waits for its word.
start_master() {
	mkfifo go
	background sh -c 'sh -c "(touch ready; read -r _ <go; requests calls 1000 3000 >truth); true"; true'
	await test -e ready
}

# A busy hypervisor holds up a timer while the kernel charges the time, which then is not sampled.
has_the_time() {
	holds "$1" "(.cpu_time | . > 0.95 * $(<truth) and . < 1.15 * $(<truth) + 0.02)
		and time(.function == \"request\") > 0.6 * $(<truth)"
}

@test "-pid takes the workers that a master already has" {
	start_master
	begin out -pid "$PID"
	echo >go
	wait "$PID"
	has_the_time out
}

@test "-no-follow-child leaves them out, and does not miss their time" {
	start_master
	begin out -no-follow-child -pid "$PID"
	echo >go
	wait "$PID"
	holds out '.complete and .cpu_time < 0.02 and samples(.function == "request") == 0'
	runsa $NATIVELY -q -no-summary -no-follow-child -r launched -- sh -c 'burn 500; true'
	holds launched '.complete and .cpu_time < 0.02 and samples(.module == "burn") == 0'
}

@test "-no-follow-child needs processes to be about" {
	refused 'use it with -pid, -target-process or a command' -no-follow-child -duration 1
	refused 'and without -a' -no-follow-child -a -- true
}

@test "runsa is no target, though it descends from one" {
	sh -c "burn 1000 & runsa $NATIVELY -q -no-summary -F 5000 -r out -duration 0.5 -pid \$\$; wait"
	holds out 'samples(.process == "burn") > 0 and samples(.process | startswith("runsa")) == 0' -group-by process
}

@test "threads that are shorter than a period have their time" {
	runsa $NATIVELY -q -no-summary -r out -- requests threads 2500 1000 >truth
	has_the_time out
}

@test "so has a program whose exec changes its credentials, and its waits are followed" {
	chmod 755 .
	install -m 4755 -o nobody "$(command -v requests)" other_user
	runsa $NATIVELY -q -no-summary -r out -- sh -c './other_user calls 1000 3000' >truth
	has_the_time out
	install -m 4755 -o nobody "$(command -v cat)" other_cat
	mkfifo -m 666 line
	begin waits -collect threading -- ./other_cat line
	await sh -c 'runsa -report waits -r waits -format json -group-by process | grep -q other_cat'
	echo >line
	wait "$PID"
}

@test "other processes leave no trace in a result" {
	cp "$(command -v burn)" bystander
	background sh -c 'while ./bystander 20; do :; done'
	runsa $NATIVELY -q -no-summary -r out -- burn 500
	holds out 'every(.rows[]; .process == "burn")' -group-by process
	python3 -c 'import sys; sys.stdout.buffer.write(b"".join(c[12:] for c in sys.stdin.buffer.read().split(b"RSAC")))' \
		<out/segments/00000001 | zstd -d >records
	grep -aq burn records
	run -1 grep -a bystander records
}

@test "a result has the program's name, and its arguments only on request" {
	local format
	runsa $NATIVELY -q -no-summary -r out -- "$(command -v sh)" -c 'burn 100' --password=hunter2
	holds out '.target == "sh"'
	for format in html flamegraph firefox speedscope chrome-trace pprof perf-script folded; do
		runsa -q -export $format -r out -o exported
		zcat -f exported >plain
		run -1 grep -a hunter2 plain
	done
	runsa $NATIVELY -q -no-summary -keep-arguments -r kept -- sh -c true --password=hunter2
	holds kept '.target == "sh -c true --password=hunter2"'
}

@test "-keep-arguments needs a command" {
	refused 'without a command' -keep-arguments -pid 1
}
