#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Call stacks without the driver, and the options that turn them on and off.
# shellcheck disable=SC2086 # NATIVELY is several words

load host
load ../shapes

@test "stacks are on by default, and whole" {
	runsa $NATIVELY -no-summary -r result -- shapes 400 "${WHOLE_SHAPES[@]}"
	shapes_are_whole result
}

@test "what no copy holds is read from the thread before it moves on" {
	runsa $NATIVELY -no-summary -r result -- shapes 2000 "${HARD_SHAPES[@]}"
	hard_shapes_are_true result 60
}

@test "Go's stacks cross into C and onto the scheduler's stack" {
	runsa $NATIVELY -no-summary -r result -- go_switches 15000
	go_switches_are_true result 60
}

@test "a goroutine whose stack a callback has moved keeps its own callers" {
	for program in go_callbacks go_callbacks_pie; do
		runsa $NATIVELY -no-summary -r $program -- $program 6000
		go_callbacks_are_true $program 60
	done
}

@test "at a rate that leaves only copies, it gets no other goroutine's, even in a broken stack" {
	runsa $NATIVELY -no-summary -F 2000 -r result -- go_callbacks 3000
	go_callbacks_are_true result 0
	stacks_hold result 'among(";after_left;$") | length > 0 and share(";main[.]right;") == 0'
	stacks_hold result 'among(";after_right;$") | length > 0 and share(";main[.]left;") == 0'
}

@test "a goroutine whose stack is shrunk while it assists the garbage collector keeps its own callers" {
	runsa $NATIVELY -no-summary -r live -- go_shrinks 400
	go_shrinks_are_true live 60
	runsa $NATIVELY -no-summary -F 2000 -r copies -- go_shrinks 200
	go_shrinks_are_true copies 0
}

@test "a process in an exec has a whole kernel stack" {
	runsa $NATIVELY -no-summary -r result -- shapes 60 execing
	stacks_hold result 'among(";[^;]*execve[^;]*;") | length > 0 and whole >= 95'
}

@test "each spelling turns them on or off" {
	local options
	for options in -g '-knob collection-detail=stack-sampling' '-knob enable-stack-collection=true'; do
		runsa $NATIVELY -no-summary $options -- burn 200
		stacks_hold "$(find . -maxdepth 1 -name 'r*' | sort | tail -1)" 'share(";main;outer;hot_") > 50'
	done
	for options in -no-stacks '-knob collection-detail=hotspots-sampling' '-knob enable-stack-collection=false'; do
		runsa $NATIVELY -no-summary $options -- burn 200
		stacks_hold "$(find . -maxdepth 1 -name 'r*' | sort | tail -1)" 'share("^[^;]*;[^;]*;$") == 100'
	done
	run runsa -g -no-stacks -- true
	fails 2 'both asked for and turned off'
	run runsa -knob unwind-memory=2000M -- true
	fails 2 unwind-memory
}

@test "nothing of a stack's contents is in the result" {
	runsa $NATIVELY -no-summary -r result -- shapes 300 secret
	stacks_hold result 'share(";secret;realigned;work;") > 50'
	python3 -B - result "$CHECKOUT/tests/guest" <<-'EOF'
		import pathlib, sys
		sys.path.append(sys.argv[2])
		from referee import records
		result = pathlib.Path(sys.argv[1])
		parts = [fields.read() for segment in result.glob("segments/*") for _, fields in records(segment)]
		parts += [file.read_bytes() for file in result.rglob("*") if file.is_file()]
		assert any(b"shapes" in part for part in parts) and not any(b"TFDSFU" in part for part in parts)
	EOF
}
