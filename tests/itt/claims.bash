# SPDX-License-Identifier: GPL-2.0-only
# Statements about the tasks in a result. Load tests/results.bash too.
# shellcheck disable=SC2016 # jq expands its own variables

# tasks_hold RESULT CLAIM [REPORT OPTIONS]: the jq expression CLAIM is true of the tasks report.
tasks_hold() {
	local report
	report=$("$RUNSA" -report tasks -r "$1" -format json "${@:3}") || return
	is_true '
		def task($name): [.rows[] | select(.task == $name)] | if length == 1 then .[0] else {} end;
		def counts($name; $all; $cut): task($name) | .count == $all and .cut == $cut;
		def between($bounds): . >= $bounds[0] and . <= $bounds[1];
		def warned($words): any(.warnings[]; test($words));
		def sound: .complete and .lost_tasks == 0 and (warned("ITT") | not);
		'"$2" <<<"$report" && return
	echo "not true of $1: $2"
	jq -c '.complete, .elapsed_time, .warnings, .rows[:20][]' <<<"$report" | cut -c -600
	return 1
}
