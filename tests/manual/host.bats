#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The manual's commands that need no driver, among the programs and results that its examples speak of.
# shellcheck disable=SC2086 # NATIVELY is several words

load ../cli/host
load ../remote/sshd
load manual

# put_programs FOLDER
put_programs() {
	local name
	for name in app server matrix JOB; do script "$1/$name" 'exec burn 300'; done
}

record() {
	runsa $NATIVELY -quiet -no-summary -r "$@"
}

# The latest is long enough for the examples of -time-filter, and has waits.
record_results() {
	local name
	record r000hs -ring-buffer 3 -trigger 'cpu>1%:0.5s' -duration 2 -- burn forever
	for name in r001hs before after; do record $name -- burn 300; done
	record r002tr -collect threading -- sh -c 'burn 100; sleep 13; burn 100; sleep 2; burn 100'
}

setup_file() {
	export STAGE=$BATS_FILE_TMPDIR/stage
	unset DEBUGINFOD_URLS
	start_sshd
	put_programs "$SITE/home/user"
	mkdir -p "$STAGE"/{src/redis,build,symbols}
	cd "$STAGE" || return
	put_programs .
	head -c 16 /dev/urandom | od -An -tx1 | tr -d ' ' >token
	record_results
	mkdir sidecar && mv app sidecar # a program in some examples, and a result in another
}

teardown_file() {
	stop_sshd
}

start_servers() {
	local name
	for name in redis-server postgres; do
		cp "$(command -v sleep)" $name
		background ./$name 3600
	done
	export PID
}

# Each command has the folder to itself, which is also its home.
on_stage() {
	rm -rf stage && cp -al "$STAGE" stage || return
	if [[ $1 == *'-r app'* ]]; then cp -al stage/after stage/app; else mv stage/sidecar/app stage; fi
	(cd stage && HOME=$PWD PATH=$PATH:$PWD "$MANUAL/perform" "$1")
}

while_collecting() {
	local status=0
	rm -rf r000hs*
	begin r000hs -ring-buffer 5 -pid $$
	"$MANUAL/perform" "$1" || status=1
	kill "$PID" 2>/dev/null
	wait "$PID" && return $status
}

parses() {
	eval "$CHECKOUT/build/tests/manual/parse $1" || { echo "failed: runsa $1" && false; }
}

@test "every link leads somewhere, and the index lists every page" {
	run -0 "$MANUAL/links"
	[ -z "$output" ]
}

@test "every command's options parse, also where it is not run" {
	run -1 parses '-report hotspots -duration 5'
	each_command parser parses
}

@test "the commands that collect and report on the host work" {
	start_servers
	run -1 on_stage 'runsa -report hotspots -r nowhere'
	each_command host on_stage
}

@test "the commands that control a collection work" {
	each_command running while_collecting
}

@test "the commands for another machine work" {
	start_servers
	each_command ssh on_stage
}
