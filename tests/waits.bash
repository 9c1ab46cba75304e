# SPDX-License-Identifier: GPL-2.0-only
# Statements about waits. RESULT.json has what the workload `waits` measured of itself.
# shellcheck disable=SC2016 # jq expands its own variables

# schedule_holds REPORT RESULT CLAIM [REPORT OPTIONS]: the jq expression CLAIM is true of that report.
schedule_holds() {
	local report truth=/dev/null
	[ ! -e "$2.json" ] || truth=$2.json
	report=$("$RUNSA" -quiet -report "$1" -r "$2" -format json -limit 10000 "${@:4}") || return
	is_true --slurpfile truths "$truth" '
		def within($percent; $wanted): (. - $wanted | fabs) <= $wanted * $percent / 100;
		def rows(f): .rows | map(select(f));
		def waited(f): rows(f) | map(.wait_time) | add // 0;
		def waits(f): rows(f) | map(.count) | add // 0;
		def under($function): .stack // "" | contains(";\($function);");
		def running($count): rows(.threads == $count) | map(.time) | add // 0;
		def warned($words): any(.warnings[]; test($words));
		$truths[0] as $truth | '"$3" <<<"$report" && return
	echo "not true of $2: $3"
	cat "$truth"
	jq -c '.warnings, .rows[:25][]' <<<"$report" | sed 's/;\[kernel]//g'
	return 1
}

# waits_hold RESULT CLAIM [REPORT OPTIONS]
waits_hold() {
	schedule_holds waits "$1" "$2" -group-by process,cause,object,waker,stack "${@:3}"
}

# waits_are_known RESULT ROUNDS: each wait of `waits known` has its time, stack, object and waker.
waits_are_known() {
	waits_hold "$1" 'def is($name; $cause; $object; $waker):
			def right: under("main;known;await_\($name)") and .cause == $cause
				and .object == $object and .waker == $waker;
			(waited(right) | within(5; $truth[$name])) and waits(right) == '"$2"';
		is("first"; "futex"; $truth.first_mutex; "first_holder")
		and is("second"; "futex"; $truth.second_mutex; "second_holder")
		and is("pipe"; "io"; "fd \($truth.descriptor)"; "writer")
		and is("time"; "sleep"; ""; "[interrupt]")'
}

# is_jammed RESULT: both threads of `waits jam`, and nothing else, waited for all the time observed.
is_jammed() {
	local observed
	observed=$("$RUNSA" -quiet -report concurrency -r "$1" -format json | jq '[.rows[].time] | add')
	waits_hold "$1" 'def is($caller; $name):
			waited(under("\($caller);await_\($name)") and .cause == "futex" and .object == $truth["\($name)_mutex"])
			| within(1; '"$observed"');
		is("main;jam"; "second") and is("jam_too"; "first") and (.rows | length) == 2'
}
