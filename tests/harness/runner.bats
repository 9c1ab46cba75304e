#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# tests/run, in a checkout of made-up suites. Each adds its name to the file "build/ran".
# shellcheck disable=SC2016 # those suites expand their own variables
# Also reads: tests/run tests/runner

bats_require_minimum_version 1.5.0
load ../checks

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p tests/{cli,guest,vm/machine} build/{workloads,modules/{6.1,6.12},tests/unit} docs
	cp -r "$BATS_TEST_DIRNAME"/../{run,runner} tests
	touch build/ran docs/page.md emulator kernel-6.{1,12} build/{runsa,workloads/{burn,idle},modules/6.{1,12}/sampdrv.ko}
	program tests/vm/vm 'echo "$PWD/emulator"; echo "$PWD/kernel-$4"'
}

program() {
	printf '#!/bin/bash\n%s\n' "$2" >"$1"
	chmod +x "$1"
}

# suite FILE BODY [HEADER]: tests/FILE.bats has one test.
suite() {
	printf '%s\n@%s "it" {\necho %s$VM_KERNEL >>build/ran\n%s\n}\n' "${3-}" test "${1#*/}" "$2" >"tests/$1.bats"
}

# The inner bats must not take this one's variables and descriptors for its own.
ALONE=(env -i "PATH=${PATH#"$BATS_LIBEXEC":}" "TMPDIR=$BATS_FILE_TMPDIR")
runner() {
	: >build/ran
	"${ALONE[@]}" tests/run "$@" 3>&-
}

# only_ran NAMES: of $SUITES, when resuming. Every test is counted all the same.
only_ran() {
	run -0 runner --resume "${SUITES[@]}"
	[ "$(sort build/ran | xargs)" = "$1" ]
	[ "${lines[-1]}" = "${#SUITES[@]} passed, 0 failed" ]
}

await() {
	local attempt
	for ((attempt = 0; attempt < 1200; attempt++)); do
		"$@" && return
		sleep 0.05
	done
	return 1
}

# Like an emulator, it has left the suite's session and lost its parent. It ignores polite signals.
DAEMON='(setsid sh -c "trap \"\" INT TERM HUP; echo \$\$ >daemon; exec sleep 600" &>/dev/null 3>&- &)
	until [ -s daemon ]; do sleep 0.05; done'

@test "passes and failures are counted in the last line, and a failure's output is shown" {
	suite cli/good true
	suite cli/bad 'echo the reason; false'
	run -0 runner cli/good cli/good
	[ "${lines[-1]}" = '1 passed, 0 failed' ]
	run -1 runner cli/good cli/bad
	[ "${lines[-1]}" = '1 passed, 1 failed' ]
	[[ $output == *'FAILED cli/bad'*'the reason'* ]]
	run -2 runner cli/good cli/absent
	[[ $output == *"no suite 'cli/absent'"* ]]
}

@test "a skip, a crash, an early end and a suite without tests are failures" {
	suite cli/skips skip
	: >tests/cli/empty.bats
	program build/tests/unit/crashes_test 'printf "1..1\nok 1\n"; kill -9 $$'
	program build/tests/unit/early_test 'printf "1..2\nok 1\n"'
	run -1 runner cli/skips cli/empty unit/crashes unit/early
	[ "${lines[-1]}" = '2 passed, 4 failed' ]
}

@test "a suite that outlasts its limit fails, and takes its daemons and its guest's files with it" {
	program build/tests/unit/hangs_test "trap '' INT; $DAEMON; sleep 600"
	run -1 runner --time-limit 3 unit/hangs
	[[ $output == *'took longer than its limit of 3 s'* && ${lines[-1]} == '0 passed, 1 failed' ]]
	[[ -s daemon && ! -e /proc/$(<daemon) ]]

	suite guest/hangs 'mkdir $TMPDIR/runsa-vm-1; echo stuck >$TMPDIR/runsa-vm-1/console; echo $TMPDIR >place; sleep 600'
	run -1 runner --time-limit 8 6.1/none/hangs
	[[ $output == *'console: stuck'* && -s place && ! -e $(<place) ]]
}

@test "a suite can name its own limit" {
	suite cli/hasty 'sleep 600' '# Time limit: 0 minutes'
	run -1 runner cli/hasty
	[[ $output == *'its limit of 0 s'* ]]
}

@test "nothing outlives a suite that passes, or a runner that is killed" {
	suite cli/leaves "$DAEMON"
	runner cli/leaves
	[[ -s daemon && ! -e /proc/$(<daemon) ]]

	rm daemon
	suite cli/hangs "$DAEMON; sleep 600"
	"${ALONE[@]}" tests/run cli/hangs 3>&- &
	await test -s daemon
	kill -9 $!
	await test ! -e "/proc/$(<daemon)"
}

@test "a suite starts with no signal ignored or blocked, and its status counts, whatever the runner inherits" {
	program build/tests/unit/signals_test 'printf "1..1\nok 1\n"; grep "^Sig[BI]" /proc/self/status >masks; exit 3'
	run -1 "${ALONE[@]}" env --ignore-signal=HUP,INT,QUIT,PIPE,CHLD --block-signal=USR1 tests/run unit/signals
	[[ $output == *'status 3'* ]]
	# Under make, glibc leaves its own two signals ignored, and lets nobody change that.
	[ "$(grep -cE ':.0*1?[08]0{7}$' masks)" = 2 ]
}

@test "the last ten logs of a suite are kept, whatever else runs" {
	local round
	for round in {1..11}; do
		program build/tests/unit/one_test "printf '1..1\nok 1 round $round\n'"
		runner unit/one
	done
	suite cli/other true
	runner cli/other
	grep 'round 11' build/test-logs/unit_one.tap
	[ "$(sed -n 's/ok 1 round //p' build/test-logs/unit_one/*.tap | xargs)" = '2 3 4 5 6 7 8 9 10 11' ]
}

@test "suites that never ran go first, and then the longest" {
	suite cli/short true
	suite cli/long true
	suite cli/new true
	runner cli/short cli/long
	sed -i 's/"seconds": /&1000/' build/test-logs/cli_long/last.json
	runner --jobs 1 cli/short cli/long cli/new
	[ "$(xargs <build/ran)" = 'new long short' ]
}

@test "a pass is used only when resuming, and not after a failure or a change during its run" {
	SUITES=(cli/one)
	suite cli/one '[ ! -e broken ]; [ ! -e meddle ] || echo changed >build/workloads/burn'
	only_ran one
	only_ran ''
	touch broken
	run -1 runner cli/one
	run -1 runner --resume cli/one
	mv broken meddle
	only_ran one
	rm meddle
	: >build/workloads/burn
	only_ran one
	echo damaged >build/test-logs/cli_one/last.json
	only_ran one
}

@test "a change brings back just the suites that use what changed" {
	SUITES=(cli/host 6.{1,12}/none/driver 6.1/none/model)
	printf 'load inner\n' >tests/guest/outer.bash
	printf ': sampdrv.ko burn\n' >tests/guest/inner.bash
	suite cli/host ': $RUNSA "$CHECKOUT/docs/page.md"'
	suite guest/driver ': "$CHECKOUT"' 'load outer'
	suite guest/model ': burn $SHORT_JOBS'
	only_ran 'driver6.1 driver6.12 host model6.1'
	changed() { echo >>"$1"; only_ran "$2"; }
	touch build/runsa
	changed build/workloads/idle ''
	changed docs/page.md host
	changed tests/guest/model.bats model6.1
	changed tests/guest/inner.bash 'driver6.1 driver6.12'
	changed build/modules/6.12/sampdrv.ko driver6.12
	changed build/runsa 'driver6.1 driver6.12 host'
	changed build/workloads/burn 'driver6.1 driver6.12 model6.1'
	rm -r docs/page.md
	only_ran host
	ALONE+=(SHORT_JOBS=50)
	only_ran model6.1
}

@test "so does another kernel or emulator" {
	SUITES=(6.{1,12}/none/model)
	suite guest/model true
	only_ran 'model6.1 model6.12'
	touch -d yesterday kernel-6.12
	only_ran model6.12
	touch -d yesterday emulator
	only_ran 'model6.1 model6.12'
}
