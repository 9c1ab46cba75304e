#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Each export in the programs that it is meant for.

load ../cli/host
load results

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	record_hostile result
	export RESULT=$BATS_FILE_TMPDIR/result
}

# consumed PROGRAM FORMAT: the stacks that the program finds in that export.
consumed() {
	runsa -export "$2" -r "$RESULT" -o "$2.out" 2>/dev/null
	node "$EXPORTS/consume.js" "$1" "$2.out" | LC_ALL=C sort
}

# has_every_stack PROGRAM FORMAT
has_every_stack() {
	stacks_in folded "$RESULT" | LC_ALL=C sort >expected
	[ -s expected ]
	consumed "$@" | diff expected -
}

@test "the Firefox Profiler has every stack with its time" {
	has_every_stack firefox firefox
}

@test "the Firefox Profiler has every sample of perf-script" {
	consumed firefox perf-script >found
	grep -F "main;outer;${FIRST_NAME/;/:} " found
	holds "$RESULT" ".samples.stored == $(awk '{ sum += $NF } END { print sum }' found)"
}

@test "speedscope has every stack with its time" {
	has_every_stack speedscope speedscope
}

@test "DevTools' trace engine nests every stack, with its weight" {
	has_every_stack devtools chrome-trace
}

@test "the flame graph zooms and searches in Chromium" {
	runsa -export flamegraph -r "$RESULT" -o graph.svg
	node "$EXPORTS/flamegraph.js" graph.svg "$FIRST_NAME"
}
