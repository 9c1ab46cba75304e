#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Code that is moved with mremap(), and text that is copied into memory, without the driver.
# shellcheck disable=SC2086 # several words

load host
load ../moves/moves

setup_file() {
	make_libraries "$BATS_FILE_TMPDIR"
}

# profile MILLIONS WAY [OPTIONS]: into the result WAY. The program outlives the collection.
profile() {
	mkfifo "$2.input"
	begin "$2" "${@:3}" -finalization-mode none -- \
		sh -c "exec moves $1 $2 $BATS_FILE_TMPDIR/first.so ${SECOND:-$BATS_FILE_TMPDIR/second.so} <>$2.input"
	await grep -x 'done' log
	kill -INT "$PID"
	wait "$PID"
}

# attach WAY: likewise, once its code is in place.
attach() {
	background moves 1000000 "$1" "$BATS_FILE_TMPDIR/first.so" "${SECOND:-$BATS_FILE_TMPDIR/second.so}"
	await grep -x ready log
	runsa $NATIVELY -no-summary -finalization-mode none -r "$1" -pid "$PID" -F 4000 -duration 0.2
	kill "$PID"
}

# Until the next look at its mappings, code that has replaced other code has no name.
@test "moved code has its own name and callers, and never those of what was there" {
	local way
	for way in $MOVES; do
		profile 1000 "$way"
		ran_as "$way" second 50 "$way"
	done
}

@test "samples from before a move keep their name" {
	profile 1000 later
	ran_in_turn later 50
}

@test "a copy of text keeps its file's names and callers" {
	local way
	for way in $COPIES forking; do
		profile 300 "$way"
		ran_as "$way" second 99 "$way"
	done
	profile 300 program
	ran_as program own 99 program
}

@test "a copy of text that was made earlier keeps them too" {
	local way
	for way in segment shared memfd; do
		attach "$way"
		ran_as "$way" second 99 "$way"
	done
	attach program
	ran_as program own 99 program
}

@test "text is found where its addresses and offsets differ from those of the other segments" {
	make_library lld.so second 1000 4096 -fuse-ld=lld -Wl,-z,max-page-size=65536
	SECOND=$PWD/lld.so attach segment
	ran_as segment second 99 segment
}

@test "a copy of text is named without stacks" {
	profile 300 anonymous -no-stacks
	holds anonymous 'samples(.function == "second") > 20 and samples(.module == "[anonymous]") == 0'
}

@test "other code in the place of a library's gets none of its names" {
	local way
	for way in generated reused; do
		profile 300 "$way"
		ran_unnamed "$way" "$way"
	done
	rm -r generated
	attach generated
	ran_unnamed generated generated
}
