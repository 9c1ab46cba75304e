# SPDX-License-Identifier: GPL-2.0-only
# runsa on the machine that runs the tests, in an empty directory, with no module.

bats_require_minimum_version 1.5.0
load ../results

CHECKOUT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
PATH=$CHECKOUT/build:$CHECKOUT/build/workloads:$PATH

# These tests leave a loaded driver, and the counters, to whoever else uses the machine.
export NATIVELY='-sampler driverless -knob sampling-mode=sw'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	STARTED=()
}

# A command outlives the runsa that launched it, if that is killed. Its environment gives it away.
end_started() {
	[ ${#STARTED[@]} = 0 ] || kill -9 "${STARTED[@]}" 2>/dev/null || true
	grep -slzFx "BATS_TEST_TMPDIR=$BATS_TEST_TMPDIR" /proc/[0-9]*/environ | cut -d / -f 3 |
		xargs -r kill -9 2>/dev/null || true
}

teardown() {
	end_started
}

# background COMMAND...: its output goes to the file "log", and its pid to $PID.
background() {
	"$@" &>log 3>&- &
	PID=$!
	STARTED+=("$PID")
}

# adopt PID: it is killed after the test.
adopt() {
	STARTED+=("$1")
}

await() {
	local attempt
	for ((attempt = 0; attempt < 1200; attempt++)); do
		"$@" &>/dev/null && return
		sleep 0.05
	done
	echo "never true: $*"
	return 1
}

# refused WORDS OPTIONS...: a usage error that has those words, and makes no result.
refused() {
	run runsa "${@:2}"
	fails 2 "$1"
	prints_nothing ls
}

# status_is RESULT CLAIM: the jq expression CLAIM is true of the running collection's status.
status_is() {
	local status
	status=$(runsa -command status -r "$1" -format json) && is_true "$2" <<<"$status"
}

# begin RESULT OPTIONS...: a collection in the background, once it answers.
begin() {
	# shellcheck disable=SC2086 # several words
	background runsa $NATIVELY -no-summary -r "$@"
	await status_is "$1" .state
}
