#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# A collection's life, from the command to the closing report, and every way in which it can end.
# shellcheck disable=SC2016,SC2086 # other shells expand their own variables; NATIVELY is several words

load host

has_samples() {
	holds "$1" 'samples(.function == "hot_a") > 20'
}

@test "one command gives the summary and the top functions, and messages stay off standard output" {
	run -0 --separate-stderr runsa $NATIVELY -F 5000 -- burn 4000
	says driverless hot_a hot_b
	[[ ${stderr-} == *'Collection started'* && $'\n'$output != *$'\n'runsa:* ]]
	holds r000hs '.complete and balanced and (split_75 | near(75; 5))'
}

@test "results are numbered, private, and read without root from a copy" {
	runsa $NATIVELY -q -no-summary true
	SUDO_UID=65534 SUDO_GID=65534 runsa $NATIVELY -q -finalization-mode none burn 500 >printed
	[ ! -s printed ]
	[ "$(stat -c '%u %a' r000hs r001hs | xargs)" = '0 700 65534 700' ]
	prints_nothing find r001hs ! -uid 65534 -o -perm /077
	runsa -report hotspots -format csv >mine
	grep -q '^hot_a,burn,' mine

	local elsewhere
	elsewhere=$(mktemp -d)
	cp -a r001hs "$RUNSA" "$elsewhere"
	chmod 755 "$elsewhere"
	(cd "$elsewhere" && setpriv --reuid 65534 --regid 65534 --clear-groups ./runsa -report hotspots -format csv) >theirs
	rm -r "$elsewhere"
	cmp mine theirs
}

@test "the command gets its arguments, input, directory and signals, and no descriptor of runsa's" {
	local script='read -r line; echo "$line|$1|$2|${PWD##*/}"; ls /proc/self/fd; grep ^Sig[BI] /proc/self/status'
	mkdir place
	(cd place && sh -c "$script" sh -r 'two words') <<<input >direct
	runsa $NATIVELY -q -no-summary -app-working-dir place -- sh -c "$script" sh -r 'two words' <<<input >profiled
	diff direct profiled
	grep -Fx 'input|-r|two words|place' profiled
}

@test "the command's failure is reported, and is the exit status only when asked for" {
	run -0 runsa $NATIVELY -- sh -c 'exit 7'
	says 'the command failed with status 7'
	run -7 runsa $NATIVELY -return-app-exitcode -- sh -c 'exit 7'
	run -137 runsa $NATIVELY -return-app-exitcode -- sh -c 'kill -9 $$'
}

@test "a command that cannot run, and a pid that is not there, leave no result" {
	run runsa $NATIVELY -- no-such-program
	fails 1 "cannot run 'no-such-program'"
	says 'needs ./ before its name'
	run runsa $NATIVELY -- ./no-such-program
	fails 1 "cannot run './no-such-program'"
	[[ $output != *'needs ./'* ]]
	run runsa $NATIVELY -analyze-system -- no-such-program
	fails 1 "cannot run 'no-such-program'"
	run runsa $NATIVELY -app-working-dir nowhere -- true
	fails 1 app-working-dir
	run runsa $NATIVELY -pid 4194304
	fails 1 'there is no process with pid 4194304'
	prints_nothing ls
}

@test "a result name in use is refused before the command runs, and nothing is overwritten" {
	runsa $NATIVELY -q -no-summary -r out burn 300
	cp -a out before
	run runsa $NATIVELY -r out -- touch ran
	fails 1 "the result name 'out' is in use"
	diff -r before out
	[ ! -e ran ]
}

@test "each signal to stop leaves a whole result, once, twice or to the group, and the target runs on" {
	local signal target
	background burn forever
	target=$PID
	for signal in INT-once INT-twice TERM-group HUP-group QUIT-twice; do
		background setsid env --default-signal=HUP runsa $NATIVELY -pid "$target" -r "$signal"
		await has_samples "$signal"
		case $signal in
		*-once) kill "-${signal%-*}" "$PID" ;;
		*-twice) kill "-${signal%-*}" "$PID" "$PID" ;;
		*-group) kill "-${signal%-*}" -- "-$PID" ;;
		esac
		wait "$PID"
		holds "$signal" '.complete and balanced'
		grep -q hot_a log
	done
	kill -0 "$target"
}

@test "kill -9 leaves all but the last second, with names and marked partial, and no helper" {
	local target helpers elapsed
	background burn forever
	target=$PID
	begin out -e cpu-clock:u -pid "$target"
	await has_samples out
	await status_is out '.elapsed_time > 1.5'
	elapsed=$(runsa -command status -r out -format json | jq .elapsed_time)
	helpers=$(pgrep -d, -P "$PID")
	kill -9 "$PID"
	holds out "(.complete | not) and warned(\"partial\") and balanced and .elapsed_time > $elapsed - 1
		and .rows[0].function == \"hot_a\""
	await eval "! ps -o stat= -p $helpers | grep -v ^Z"
	kill -0 "$target"
}

@test "a full disk ends the collection with its cause, keeps what it has, and then refuses the next" {
	local small
	mkdir small
	background unshare --mount sh -c 'mount -t tmpfs -o size=16m none small; exec burn forever'
	await grep -qx burn "/proc/$PID/comm"
	small=/proc/$PID/cwd/small
	echo precious >"$small/report"
	begin "$small/out" -e cpu-clock:u -F 10000 -pid "$PID"
	await has_samples "$small/out"
	run ! dd if=/dev/zero of="$small/filler" bs=4k
	wait "$PID" || echo "status $?" >>log
	run cat log
	says 'No space left' "what was recorded until then is in '$small/out'" 'status 1'
	holds "$small/out" '(.complete | not) and balanced and samples(.function == "hot_a") > 20'

	run runsa $NATIVELY -r "$small/next" -- touch ran
	fails 1 'No space left'
	run runsa -report hotspots -r "$small/out" -o "$small/report"
	fails 1 'No space left'
	[[ ! -e ran && $(<"$small/report") == precious && $(cd "$small" && echo .r* *) == '.r* filler out report' ]]
}

@test "Ctrl-C, which goes to the whole group, ends the command and leaves a whole result with names" {
	background setsid env --default-signal=INT runsa $NATIVELY -r out -- burn forever
	await has_samples out
	kill -INT -- "-$PID"
	wait "$PID"
	holds out '.complete and balanced and .end_reason == "Ctrl-C"'
	grep -q hot_a log
}

@test "the duration ends a launched command" {
	runsa $NATIVELY -q -no-summary -duration 0.3 -r out -- sh -c 'echo $$ >pid; exec sleep 600'
	holds out '.complete and .end_reason == "the duration passed"'
	[ ! -e "/proc/$(<pid)" ]
}

@test "a closed pipe, or closed streams, do not cost the result" {
	runsa $NATIVELY -r piped -- burn 500 2>&1 | true || [ $? = 141 ] # SIGPIPE, on printing the summary
	runsa $NATIVELY -r closed -- burn 500 <&- >&- 2>&-
	holds piped '.complete and balanced'
	holds closed '.complete and balanced'
}

@test "a file size limit ends the collection with its cause, and keeps what fits" {
	run bash -c "ulimit -f 1; runsa $NATIVELY -r out -- burn 3000"
	fails 1 'File too large' "is in 'out'"
	holds out '.complete | not'
}

@test "a terminal gets a live progress line, and a pipe none" {
	has_advanced() { [ "$(grep -aoP 'runsa: [\d.]+ s, \d+ samples, 0 lost\e\[K\r' log | sort -u | wc -l)" -ge 2 ]; }
	TERM=xterm background script -qec "runsa $NATIVELY -no-summary -r shown -- burn forever" /dev/null
	await has_advanced
	runsa -command stop -r shown
	wait "$PID"
	run -0 runsa $NATIVELY -no-summary -duration 1 -- burn forever
	[[ $output != *samples* ]]
}

@test "a thread that has ended costs no names while its process lives" {
	cc -O2 -pthread -I"$CHECKOUT/tests/workloads" -o gone -x c - <<<'
		#include <pthread.h>
		#include <unistd.h>
		#include "spin.h"
		static void *briefly(void *unused) { spin(5 * TURNS_PER_MILLION); return unused; }
		int main(int count, char **words) {
			unlink(words[0]);
			for (pthread_t thread;; pthread_join(thread, 0)) pthread_create(&thread, 0, briefly, 0);
		}'
	background runsa $NATIVELY -q -no-summary -r out ./gone
	await holds out 'samples(.function == "briefly") > 20'
	kill "$PID"
	wait "$PID"
}

@test "a stripped program says what it lacks, and -finalize supplies it later" {
	mkdir symbols
	objcopy --only-keep-debug "$(command -v burn)" symbols/any-name
	strip -o stripped "$(command -v burn)"
	runsa $NATIVELY -q -no-summary -r out ./stripped 1000
	holds out '(.rows[0].function | startswith("func@0x"))
		and any(.unnamed_modules[]; .module == "stripped" and (.reason | test("-search-dir")))'
	runsa -finalize -r out -search-dir symbols
	rm -r symbols stripped
	holds out '.rows[0] | .function == "hot_a" and (.source_line | test("burn.c:[0-9]+$"))' \
		-group-by function,source-line
}

@test "make install honours DESTDIR and prefix" {
	make -s -C "$CHECKOUT" install DESTDIR="$PWD/root" prefix=/usr
	[ -s root/usr/share/man/man1/runsa.1 ]
	run -0 root/usr/bin/runsa $NATIVELY -- burn 300
	says hot_a
}

# build_split: "app", whose time is all in the inlined function `spin`, and its "app-a.dwo"
build_split() {
	cat >a.c <<-'EOF'
		#include <time.h>
		static inline __attribute__((always_inline)) void spin(void)
		{
			for (volatile int i = 0; i < 1000000; i++) {}
		}
		int main(void) { while (clock() < CLOCKS_PER_SEC / 2) spin(); }
	EOF
	gcc -O2 -g -gsplit-dwarf a.c -o app
}

@test "split DWARF is stored with its program, even beside a debug file" {
	build_split
	objcopy --only-keep-debug app app.debug
	objcopy -S --add-gnu-debuglink=app.debug app
	runsa $NATIVELY -q -no-summary -r out ./app
	rm app*
	holds out '.rows[0].source_function == "spin"' -group-by source-function
}

@test "-finalize adds split DWARF, once, and only that of the same build" {
	build_split
	mkdir symbols stale
	mv app-a.dwo symbols/any-name
	gcc -O2 -g -gsplit-dwarf -Dspin=other a.c -o stale/app
	runsa $NATIVELY -q -no-summary -r out ./app
	holds out '.rows[0].source_function == "main" and warned("split DWARF")' -group-by source-function
	run -0 runsa -finalize -r out -search-dir stale
	says 'split DWARF was rejected'
	run -0 runsa -finalize -r out -search-dir stale -search-dir symbols
	says 'adding the split DWARF of app'
	run -0 runsa -finalize -r out -search-dir symbols
	says "added to 'out': 0"
	rm -r symbols
	holds out '.rows[0].source_function == "spin" and (warned("split DWARF") | not)' -group-by source-function
}
