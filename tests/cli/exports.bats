#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Every export of a real result, read back by a parser of its own.
# shellcheck disable=SC2016 # jq expands its own variables

load host
load ../exports/results

FORMATS=(pprof flamegraph firefox speedscope perf-script chrome-trace)

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	record_hostile result
	export RESULT=$BATS_FILE_TMPDIR/result
}

# agree FORMATS OPTIONS...: each has the very stacks and weights that folded has.
agree() {
	local format
	stacks_in folded "$RESULT" "${@:2}" >expected
	for format in $1; do
		stacks_in "$format" "$RESULT" "${@:2}" >found
		diff expected found || { echo "in $format"; false; }
	done
}

@test "all formats have the same stacks and weights, whatever the names" {
	agree "${FORMATS[*]}"
	grep -F "main;outer;${FIRST_NAME/;/:} " expected
	grep -F "main;outer;${SECOND_NAME/;/:} " expected
	holds "$RESULT" ".events[0].total == $(awk '{ sum += $NF } END { printf "%.0f", sum }' expected)"
}

@test "a filter narrows all formats alike, down to nothing" {
	agree "${FORMATS[*]}" -filter function=outer -filter process=burn -time-filter 1ms:
	[ -s expected ]
	run -1 grep -v 'main;outer' expected
	agree "${FORMATS[*]}" -filter process=nobody
	[ ! -s expected ]
}

@test "the formats that take -waits agree on those" {
	agree 'pprof speedscope' -waits
	grep -q 'await_first;.*;\[other\] ' expected
	agree flamegraph -waits -filter function=await_time
	run runsa -export firefox -waits -r "$RESULT" -o out
	fails 2 '-waits does not apply' 'choose folded'
}

@test "such names stay text in an annotation and a comparison too" {
	local report
	for report in annotate "hotspots -r $RESULT"; do
		# shellcheck disable=SC2086 # several words
		set -- runsa -report $report -r "$RESULT" -limit 0
		"$@" | grep -F -- "$FIRST_NAME"
		"$@" -format csv | grep -F -- "\"'=1+\"\"a\"\","
		"$@" -format json | is_true --arg name "$FIRST_NAME" 'any(.rows[]; .function == $name)'
	done
}

@test "a binary format is kept off a terminal" {
	run script -qec "runsa -export pprof -r $RESULT" /dev/null
	fails 2 'is not text' '-o FILE'
}
