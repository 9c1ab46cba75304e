#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Names of generated code, from a compiler of our own that is pid 1 and has a /tmp to itself.
# shellcheck disable=SC2016,SC2086,SC2030,SC2031 # inner shells and jq expand their own; NATIVELY is several words

load host
load ../jit/jit
load ../exports/results

# followed COUNT: so many followers have entered their processes' roots, and given up their privileges.
# One stray sample can give the shell before them a follower too, so the workloads' must have come.
followed() {
	holds r "rows((.module | test(\"^.(jit|anonymous)\")) and .samples > 5) | length == $1" \
		-group-by pid,module &>/dev/null || return
	[ "$(pgrep -P "$PID" -x runsa-names | sed 's|.*|/proc/&/status|' | xargs grep -l '^CapEff:.0*$' | wc -l)" = "$1" ]
}

# compile STEP...: collects the workload into the result "r". The second step waits until runsa follows it.
compile() {
	rm -rf r go
	begin r -- "${ISOLATED[@]}" "${PROGRAM:-jit}" "$1" await=go "${@:2}"
	await followed 1
	touch go
	wait "$PID"
}

# named CLAIM [OPTIONS]: as `holds` for "r", where of(NAME) is the samples of that function.
named() {
	holds r "def of(\$name): samples(.function == \$name); $1" "${@:2}"
}

@test "a map names code in a memfd, but not by a half-written line; stacks pass through" {
	compile memfd map load=mine run=200 'write=1000 10 half'
	named 'of("mine") > 100 and warned("perf-1.map is cut short")
		and every(rows(.function == "mine")[]; .module == "[jit]")'
	reaches r mine '_start;.*;main;run_code'
}

@test "a map may have a byte order mark, CRLF, blank lines, 0x, capitals and tabs" {
	compile map $'write=\xef\xbb\xbf' $'load=mine\r' $'write=\r\n 0X1F000\t0xA  another one\r\n' run=50
	named 'of("mine") > 20 and (warned("perf-1.map") | not)'
}

@test "a jitdump tells apart what was compiled to one address, follows a move and gives lines" {
	compile dump load=A run=200 load=B run=100 move run=100
	named '(100 * of("A") / (of("A") + of("B")) | near(50; 8)) and of("A") > 100
		and (warned("overlap") | not)'
	named 'samples(.source_line == "A.src:7") > 100 and samples(.source_line == "B.src:7") > 100' \
		-group-by source-line
}

@test "a jitdump's times are right on the time stamp counter, and in a time namespace" {
	compile dump-ticks load=A run=150 load=B run=150
	named '100 * of("A") / (of("A") + of("B")) | near(50; 8)'
	ISOLATED=(unshare --time --monotonic 100000 "${ISOLATED[@]}")
	compile dump load=A run=150 load=B run=150
	named '(100 * of("A") / (of("A") + of("B")) | near(50; 8)) and (warned("clock") | not)'
}

@test "a map that gives one address two names is flagged" {
	compile map load=A run=100 load=B run=100
	named 'warned("names overlap in a perf map") and samples(.function | startswith("B")) > 50'
}

@test "two processes that are both pid 1 have their own names" {
	cp "$(command -v jit)" first
	cp "$(command -v jit)" second
	begin r -- sh -ec 'for name in first second; do "$@" ./$name map load=of_$name await=go run=100 & done; wait' \
		- "${ISOLATED[@]}"
	await followed 2
	touch go
	wait "$PID"
	named 'rows(.module == "[jit]") | map([.process, .function]) | sort
		== [["first", "of_first"], ["second", "of_second"]]' -group-by process,module,function
}

@test "files that are not what they claim give a note, and are not followed out of the root" {
	local setup words
	printf '0 ffffffff stranger\n' >outside
	python3 -c 'import struct, sys
sys.stdout.buffer.write(struct.pack("<6I2Q2IQ", 0x4a695444, 1, 40, 62, 0, 1, 0, 0, 0, 17, 1) + b"x")' >malformed
	while IFS='|' read -r setup words; do
		SETUP="f=/tmp/perf-1.map; $setup" compile run=1
		named "warned(\"$words\") and samples(.module == \"[jit]\") == 0"
	done <<-END
		mkfifo \$f|perf-1.map is not a regular file
		ln -s /proc/$$/cwd/outside \$f|is not a regular file
		truncate -s 1T \$f|has a line of over a megabyte
		seq 5000 >\$f|is not a perf map
		cp outside \$f; chown 4242 \$f|belongs to another user
		cp outside \$f; touch -d yesterday \$f|is older than the process
		seq 100 >/tmp/jit-1.dump|jit-1.dump is not a jitdump
		cp malformed /tmp/jit-1.dump|jit-1.dump has a malformed record
	END
}

@test "a jitdump keeps the names before a record that is cut short" {
	compile dump load=mine run=50 $'write=\x01\x01\x01\x01\x7f\x7f\x7f\x7ftimetime'
	named 'of("mine") > 20 and warned("jit-1.dump is cut short")'
}

@test "names outlast a flight recorder's old segments, and a kill" {
	begin r -ring-buffer 500ms -- "${ISOLATED[@]}" jit map load=mine await=go
	adopt "$(pgrep -P "$PID" -x unshare)"
	await eval '[ ! -e r/segments/00000001 ] && named "of(\"mine\") > 0"'
	await eval '[ ! -e r/segments/00000003 ]'
	follower=$(pgrep -P "$PID" -x runsa-names)
	kill -9 "$PID"
	named_well r mine
	await eval "! grep -qs ^State:.[^Z] /proc/$follower/status"
}

@test "a child of fork has the names that its parent had" {
	begin r -- "${ISOLATED[@]}" jit dump load=mine await=go fork run=100
	await named 'of("mine") > 0'
	touch go
	wait "$PID"
	named 'rows(.function == "mine") | length == 2' -group-by pid,function
}

@test "unnamed code is told by its runtime, with what to set" {
	cp "$(command -v jit)" node
	PROGRAM=./node compile run=20
	run runsa -report summary -r r
	says '[jit:node]' 'Node.js' '--perf-basic-prof'
}

@test "a stack passes through Python's trampoline" {
	cp "$(command -v jit)" python3.12
	PROGRAM=./python3.12 compile move map trampoline load=py::f run=100
	reaches r 'py::f;interpret' 'main;run_code'
}

@test "-jit-attach does not signal a process that catches SIGQUIT but is no JVM" {
	cp "$(command -v jit)" libjvm.so
	begin r -jit-attach -- "${ISOLATED[@]}" ./libjvm.so catch await=go
	adopt "$(pgrep -P "$PID" -x unshare)"
	await followed 1
	await named 'samples(.module == "[jit:java]") > 0'
	runsa -q -command detach -r r
	named 'warned("-jit-attach failed: .*ready")
		and any(.unnamed_modules[]; .reason | test("Java.*DumpPerfMapAtExit"))'
	[ ! -e signalled ]
}

# ask_stand_in MANNER: returns once a program that passes for .NET has been asked for its names.
ask_stand_in() {
	cp "$(command -v jit)" libcoreclr.so
	background "${ISOLATED[@]}" ./libcoreclr.so "diagnostics=$1" await=go
	await pgrep -P "$PID" -x libcoreclr.so
	TARGET=$(pgrep -P "$PID")
	begin r -jit-attach -no-stacks -e cpu-clock:u -pid "$TARGET"
	await named 'of("asked") > 0'
	[ ! -e stopped ]
}

@test ".NET is told to stop writing though runsa has given up on its follower" {
	ask_stand_in answering
	kill -STOP "$(pgrep -P "$PID" -x runsa-names)"
	await eval '! kill -INT $PID'
	named '.complete and warned("stopped waiting for its names")'
	await test -e stopped -a ! -e "/proc/$TARGET/root/tmp/perf-1.map"
}

@test ".NET is told to stop writing though it never answered the request to start" {
	ask_stand_in mute
	runsa -q -command stop -r r
	named 'warned("did not answer")'
	[[ -e stopped && ! -e /proc/$TARGET/root/tmp/perf-1.map ]]
}

@test "PerfView gives each process and function its weight, whatever the names" {
	record_hostile r
	in_perfview r >shown
	runsa -q -export folded -r r -o folded
	weight() { grep -F -- "$1" "$2" | awk '{ sum += $NF } END { printf "%.0f", sum }'; }
	expected=$(weight '' folded)
	[ "$(grep -v '^swapper;idle!' shown | weight '' -)" = "$expected" ]
	for name in "${FIRST_NAME/;/:}" "${SECOND_NAME/;/:}" hot_a; do
		expected=$(weight ";$name" folded)
		[ "$expected" != 0 ]
		[ "$(weight "!$name" shown)" = "$expected" ]
	done
	grep -q '^burn;.*;burn!main;burn!outer;burn!hot_a ' shown
	runsa -q -export perfview -r r -o - | cmp - r.trace.zip
	prints_nothing in_perfview r -filter process=nobody
}
