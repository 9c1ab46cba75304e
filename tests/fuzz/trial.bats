#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Each fuzz target on its seeds, on the inputs that once showed a bug, and on changed seeds that are
# the same in every run. `make fuzz` is what looks for new ones.
# Also reads: build/fuzz/specimens build/fuzz/results build/fuzz/objects build/fuzz/generated
# Also reads: build/fuzz/typed build/fuzz/containers build/fuzz/messages

load ../checks

BUILT=$BATS_TEST_DIRNAME/../../build/fuzz

setup() {
	TMPDIR=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
	export TMPDIR
}

teardown() {
	rm -rf "$TMPDIR"
}

# trial TARGET COUNT: that many inputs for each of its parsers
trial() {
	local folders=("$TMPDIR/seeds")
	[ ! -d "$BATS_TEST_DIRNAME/kept/$1" ] || folders+=("$BATS_TEST_DIRNAME/kept/$1")
	"$BUILT/$1" --sow="$TMPDIR"
	"$BUILT/$1" --trial="$2" -timeout=300 -verbosity=0 -print_funcs=0 -reload=0 -report_slow_units=300 \
		-artifact_prefix="$BUILT/findings/$1-" "${folders[@]}" 2>&1 | tee "$TMPDIR/log"
	grep -q '^trial of [1-9]' "$TMPDIR/log"
}

@test "results are read, reported, exported and copied" {
	trial results 150
}

@test "files are unwound and named" {
	trial objects 300
}

@test "perf maps, jitdumps and ITT buffers give valid results" {
	trial generated 300
}

@test "what users type is understood or refused" {
	trial typed 300
}

@test "runtimes' state, cgroups and /proc are read" {
	trial containers 1000
}

@test "messages from other processes do no harm" {
	trial messages 300
}

@test "a trial has the same inputs every time" {
	first=$(trial messages 20 | grep '^trial of')
	[ "$first" = "$(trial messages 20 | grep '^trial of')" ]
}
