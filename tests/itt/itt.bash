# SPDX-License-Identifier: GPL-2.0-only
# What the ITT tests on the host share. The program waits for orders, so no test depends on speed.
# shellcheck disable=SC2016,SC2034 # jq expands its own variables; the tests use these

load ../cli/host
load ../itt/claims

ITT=$CHECKOUT/build/itt
PROGRAM=$ITT/${ITT_PROGRAM:-program}
WITH_LIBRARY=(env "INTEL_LIBITTNOTIFY64=$CHECKOUT/build/librunsa-itt.so"
	"INTEL_JIT_PROFILER64=$CHECKOUT/build/librunsa-itt.so")

# launch COMMAND...: starts it with the library. Its pid is $APP, and its output the file "said".
launch() {
	mkfifo orders
	exec {ORDERS}<>orders
	"${WITH_LIBRARY[@]}" "$@" <orders &>said 3>&- &
	APP=$!
	adopt $APP
}

# order WORD...: returns when the program has done them.
order() {
	echo "$* done$((++ORDER_COUNT))" >&"$ORDERS"
	await grep -qx "done$ORDER_COUNT" said
}

# The bounds of the latest requests' total time.
took() {
	sed -n 's/^took //p' said | tail -n 1
}

# attach RESULT OPTIONS...
attach() {
	begin "$1" -no-stacks -e cpu-clock:u "${@:2}"
}

# Returns once the collection has drained its sideband, and so has heard of what has happened.
catch_up() {
	status_is "$1" .state && status_is "$1" .state
}

finish() {
	runsa -quiet -command stop -r "$1" >/dev/null
}

# lease_is PID TEST: of the shared buffer of that process, where TEST is as in "= 0".
lease_is() {
	local buffer
	buffer=$(awk '/r-xp.*memfd:runsa-itt/ { print $1 }' "/proc/$1/maps")
	test "$(od -An -j 8 -N 8 -t u8 "/proc/$1/map_files/$buffer" | tr -d ' ')" "${@:2}"
}
