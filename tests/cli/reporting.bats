# SPDX-License-Identifier: GPL-2.0-only
# The reports of stacks and of time, through the command line and on a real collection.
# shellcheck disable=SC2016,SC2086 # jq expands its own variables; NATIVELY is several words

load host

# shows KIND CLAIM [OPTIONS]: the jq expression CLAIM is true of that report.
shows() {
	runsa -report "$1" -r out -format json "${@:3}" >report.json
	is_true "$2" <report.json || { cat report.json; false; }
}

@test "the reports of stacks and time agree with each other on a real program" {
	runsa $NATIVELY -q -no-summary -r out burn 2000
	shows callers '.rows[0] as $outer | (.rows | length) == 1 and $outer.total_percent > 50
		and ($outer.callers | map(.caller)) == ["main"]' -filter function=outer
	shows top-down '(.rows | map(.self_samples) | add) == .samples.stored' -limit 0
	shows callstacks '.rows[0].stack | map(select(.inlined | not).function)[-3:]
		== ["main", "outer", "hot_a"]'
	shows timeline '.interval == 0.005 and (.rows | map(.samples) | add) == .samples.stored' \
		-interval 5ms
	shows timeline '.rows[0].begin == 0.01 and .selected_samples <= .samples.stored' -time-filter 10ms:
	run runsa -export folded -r out -o - -time-filter 1h:
	fails 1 'before -time-filter begins'
	run runsa -report timeline -r out -time-filter 5
	fails 2 'BEGIN:END'
}

@test "a reader that has had enough gets no message, and a full device does" {
	runsa $NATIVELY -q -no-summary -r out burn 100
	mkfifo pipe
	run bash -c 'exec 5<>pipe 6>pipe 5<&-; runsa -report top-down -r out >&6'
	[[ $status == 1 && -z $output ]]
	run bash -c 'runsa -report top-down -r out >/dev/full'
	fails 1 'No space left'
}
