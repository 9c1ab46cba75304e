#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Real runtimes on this machine, each as pid 1 with a /tmp that goes with it.
# shellcheck disable=SC2016,SC2034,SC2086 # inner shells and jq expand their own; NATIVELY is several words

load ../cli/host
load jit

JAVA=(java -XX:CompileCommand=quiet '-XX:CompileCommand=dontinline,Hot::hot' -cp .)
DOTNET=(runtimes/lib/dotnet/dotnet Hot.dll)
AS_NOBODY=(setpriv --reuid 65534 --regid 65534 --clear-groups --pdeathsig KILL)
FOREVER=1000000000

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	STARTED=()
	cp "$CHECKOUT"/build/tests/jit/[Hh]ot.* .
	mkdir runtimes
	chmod -R a+rX .
}

# The command, and a way to the runtimes that does not lead through /tmp or a home.
contain() {
	CONTAINED=(unshare --mount sh -ec 'mount --bind "$RUNTIMES" runtimes; exec "$@"' -
		"${ISOLATED[@]}" "$@")
}

# profile COMMAND...: from its start to its end, into the result "r".
profile() {
	contain "$@"
	runsa $NATIVELY -q -no-summary -r r -- "${CONTAINED[@]}"
}

# serve COMMAND...: leaves it running as $TARGET, with its output in "said" and its /tmp in $THEIRS.
serve() {
	contain "$@"
	"${CONTAINED[@]}" &>said 3>&- &
	adopt $!
	disown
	await grep -q running said
	TARGET=$(pgrep -P $!)
	THEIRS=/proc/$TARGET/root/tmp
}

# attach RESULT CLAIM [OPTIONS]: collects $TARGET until CLAIM holds.
attach() {
	begin "$1" -pid "$TARGET" "${@:3}"
	await holds "$1" "$2"
	runsa -q -command stop -r "$1"
	wait "$PID"
}

is_unharmed() {
	kill -0 "$TARGET" && [ "$(<said)" = running ]
}

has_no_files() {
	! compgen -G "$THEIRS/perf*" && ! compgen -G "$THEIRS/jit-*" && ! compgen -G "$THEIRS/.attach*"
}

@test "Node.js is named by its map" {
	profile node --perf-basic-prof hot.js 6000
	named_well r '(hot|outer) .*hot.js'
	reaches r '[*]hot ' '_start;.*node::Start'
}

@test "Node.js has lines by its jitdump" {
	profile node --perf-prof --no-turbo-inlining hot.js 6000
	named_well r 'hot .*hot.js'
	holds r 'samples(.source_line == "hot.js:4" and .source_file == "/mnt/hot.js") > samples(true) * 0.9' \
		-filter 'module=[jit:node]' -group-by source-line
}

@test "Java is named by the map that it writes as it ends" {
	profile "${JAVA[@]}" -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit \
		-XX:+PreserveFramePointer Hot 6000
	named_well r 'Hot.hot'
	reaches r 'Hot.hot' 'start_thread;.*JavaMain'
}

@test ".NET is named by its files, wherever it keeps them, and PerfView gets its assemblies" {
	mkdir names
	profile env DOTNET_PerfMapEnabled=1 DOTNET_PerfMapJitDumpPath=/mnt/names "${DOTNET[@]}" 6000
	named_well r 'Hot::hot'
	reaches r 'Hot::hot' '__libc_start_main;.*Hot::Main'
	# A method that was replaced in mid-loop hides its caller. The final code does not.
	reaches r 'Hot::hot[^;]*OptimizedTier1]' 'Hot::Main.*Hot::outer'
	in_perfview r | grep '^dotnet;.*;Hot!Hot::Main.*;Hot!Hot::hot(int32)'
}

@test "Python's functions are frames among the interpreter's" {
	profile runtimes/bin/python3.12 -X perf hot.py 6000
	reaches r 'py::hot:' 'Py_BytesMain;.*py::outer:'
	stacks_hold r 'share("py::hot:") > 50'
}

@test "a JVM with no flags is left alone, or named with -jit-attach, as often as asked" {
	serve "${AS_NOBODY[@]}" "${JAVA[@]}" Hot $FOREVER
	attach plain 'any(.unnamed_modules[]; .reason | test("^Java.*-jit-attach"))'
	[ ! -e "$THEIRS/.java_pid1" ]
	for result in first second; do
		attach $result 'samples(.function | test("Hot.hot")) > 200' -jit-attach
		named_well $result Hot.hot
		has_no_files
	done
	is_unharmed
	reaches first 'Hot.hot' 'start_thread;.*JavaMain'
}

@test "a JVM that does not allow attaching is not signalled" {
	local options
	echo -XX:+DisableAttachMechanism >hidden
	for options in @hidden '-XX:-UsePerfData @hidden' '-XX:-UsePerfData -XX:+DisableAttachMechanism'; do
		rm -rf r said
		serve "${JAVA[@]}" $options Hot $FOREVER
		attach r 'warned("-jit-attach failed: (its attach mechanism is disabled|nothing shows)")' -jit-attach
		is_unharmed
		kill -9 "$TARGET"
	done
}

@test "a JVM inside some other program is not signalled" {
	serve bash -c 'exec -a host "$@"' - "${JAVA[@]}" Hot $FOREVER
	attach r 'warned("-jit-attach failed: nothing shows")' -jit-attach
	[ ! -e "$THEIRS/.java_pid1" ]
}

@test "a JVM is not signalled by a runsa that cannot become its user" {
	serve "${AS_NOBODY[@]}" "${JAVA[@]}" Hot $FOREVER
	runsa() { setpriv --bounding-set -setuid,-setgid runsa "$@"; }
	attach r 'warned("-jit-attach failed: runsa cannot become its user")' -jit-attach
	[ ! -e "$THEIRS/.java_pid1" ]
	is_unharmed
}

@test ".NET with no flags is left alone, or named with -jit-attach, as often as asked" {
	serve "${AS_NOBODY[@]}" "${DOTNET[@]}" $FOREVER
	attach plain 'any(.unnamed_modules[]; .reason | test("^.NET.*DOTNET_PerfMapEnabled=1"))'
	has_no_files
	for result in first second; do
		attach $result 'samples(.function | test("Hot::hot")) > 200' -jit-attach
		named_well $result Hot::hot
		reaches $result Hot::hot Hot::Main
		has_no_files
	done
	is_unharmed
}

@test ".NET stops writing names when runsa is killed" {
	serve "${DOTNET[@]}" $FOREVER
	begin r -pid "$TARGET" -jit-attach
	await holds r 'samples(.function | test("Hot::hot")) > 0'
	kill -9 "$PID"
	await has_no_files
	prints_nothing find "/proc/$TARGET/fd" -lname '*perf-1.map*'
	named_well r Hot::hot
}

@test ".NET without a diagnostics socket gives a warning" {
	serve env DOTNET_EnableDiagnostics=0 "${DOTNET[@]}" $FOREVER
	attach r 'warned("-jit-attach failed: it has no diagnostics socket")' -jit-attach
	is_unharmed
}

@test "a /tmp that has stalled costs its process's names, and the collection ends" {
	mkdir volume
	cp "$(command -v jit)" .
	unshare --mount sh -ec 'one_file_fs jit volume & echo $! >server
		until [ -e volume/any ]; do sleep 0.1; done
		mount --no-canonicalize --bind volume /tmp; : >ready; exec ./jit await=go' &>said 3>&- &
	TARGET=$!
	adopt "$TARGET"
	disown
	await test -e ready
	adopt "$(<server)"
	kill -STOP "$(<server)"
	attach r 'warned("its filesystem did not answer")'
	holds r '.complete and balanced'
}
