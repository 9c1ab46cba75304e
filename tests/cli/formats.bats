#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Results that earlier versions wrote, and what users type to look at one.
# Also reads: tests/exports/parse.py
# shellcheck disable=SC2016,SC2086 # jq expands its own variables; an action is several words

load host

FORMATS=$CHECKOUT/tests/formats
SAMPLE=$FORMATS/1/result
EXPORTS=(html folded pprof flamegraph firefox speedscope perf-script perfview chrome-trace)
REPORTS=(summary hotspots hw-events callstacks top-down callers timeline waits concurrency tasks annotate)

present_format() {
	runsa $NATIVELY -q -no-summary -no-stacks -e cpu-clock:u -r new true
	awk '{ print $NF }' new/version
}

# still_holds WAS NOW: each value in the one file of JSON entries is in the other, which may have more.
still_holds() {
	run -0 jq -nc --slurpfile was "$1" --slurpfile now "$2" '
		def at($path): getpath($path) | if type == "array" then length elif type == "object" then {} else . end;
		($was | from_entries) as $was | ($now | from_entries) as $now
		| ($was | paths) as $path | [$path, ($was, $now | at($path))] | select(.[1] != .[2])'
	[ -z "$output" ]
}

@test "each format has a kept result, whose reports say what they said, and perhaps more" {
	local format present
	present=$(present_format)
	for ((format = 1; format <= present; format++)); do
		grep -x "runsa result format $format" "$FORMATS/$format/result/version" ||
			{ echo "format $format has no kept result: run tests/formats/record"; false; }
		"$FORMATS/reports" "$FORMATS/$format/result" >now
		still_holds "$FORMATS/$format/reports.json" now
	done
}

@test "every report and export of a kept result has the columns that it had, with the same values" {
	local kept name
	for kept in "$FORMATS"/*/result; do
		"$FORMATS/digests" "$kept" >now
		still_holds "${kept%/*}/digests.json" now
	done
	for name in "${REPORTS[@]/#/-report }" "${EXPORTS[@]/#/-export }"; do
		grep -qE "^\{\"key\":\"${name}[ \"]" now
	done
}

@test "a result of a newer format is refused by name, whatever is asked of it" {
	local newer action
	newer=$(($(present_format) + 1))
	echo "runsa result format $newer" >new/version
	cp -a new before
	for action in '-report summary' '-export html -o page' -finalize "-report hotspots -r $SAMPLE"; do
		run runsa $action -r new
		fails 1 "the result 'new' has format $newer" 'open it with a newer runsa'
	done
	diff -r before new
	[ ! -e page ]
}

@test "every report and export opens a result that is cut short or damaged, and says so" {
	local name segment=segments/00000001 size
	size=$(stat -c %s "$SAMPLE/$segment")
	cp -r "$SAMPLE" cut
	truncate -s $((size * 3 / 4)) cut/$segment
	cp -r "$SAMPLE" damaged
	printf damage | dd of=damaged/$segment bs=1 seek=$((size * 3 / 4)) conv=notrunc
	for name in "${REPORTS[@]}"; do
		run -0 runsa -report "$name" -r cut
		says partial
		run -0 runsa -report "$name" -r damaged -format csv
		says damaged
	done
	for name in "${EXPORTS[@]}"; do
		run -0 runsa -export "$name" -r damaged -o "$name"
		says damaged
	done
	holds cut 'balanced and samples(.function == "parse") > 0'
}

# alike OPTIONS... -- OPTIONS...: both give the same rows, and there are some.
alike() {
	local first=()
	while [ "$1" != -- ]; do first+=("$1"); shift; done
	runsa -format json -r "$SAMPLE" "${first[@]}" | jq .rows >first
	is_true 'length > 0' <first
	runsa -FORMAT Json -r "$SAMPLE//" "${@:2}" | jq .rows | diff first -
}

@test "letter case, spaces and trailing slashes make no difference to a report" {
	alike -report hotspots -group-by process,source-line -- -Report HotSpots -Group-By ' Process, source_line,'
	alike -report hotspots -filter function=parse -- -report hotspots -filter 'Function = parse'
	alike -report hotspots -filter function!=parse -filter cpu=0 -- -report hotspots -filter 'function != parse' -filter 'CPU= 0'
	alike -report waits -filter cause=sleep -- -report WAITS -filter cause=Sleep
	alike -report timeline -interval 0.1 -time-filter 0.1:0.5 -- -report timeline -interval '100 MS' -time-filter '100ms : .5s'
	alike -report annotate -source-search-dir "$CHECKOUT" -- -report annotate -source-search-dir "$CHECKOUT/"
	run runsa -report hotspots -r "$SAMPLE" -time-filter 0,5:1
	fails 2 'a number has no comma'
	cp -r "$SAMPLE" copied
	sed -i 's/$/\r/' copied/version
	holds copied .complete
}

@test "a report's limits are taken, and what lies beyond them is refused" {
	local option within beyond words
	while read -r option within beyond words; do
		runsa -report timeline -r "$SAMPLE" "$option" "$within" >/dev/null
		run runsa -report timeline -r "$SAMPLE" "$option" "$beyond"
		fails 2 "$words"
	done <<-END
		-limit 4294967295 4294967296 from 0 to 4294967295
		-report-width 100000 100001 to 100000
		-interval 1ms 999us 1ms or more
	END
	run runsa -report summary -r "$SAMPLE" -o "$(printf x%.0s {1..256})"
	fails 1 'too long'
	runsa -report summary -r "$SAMPLE" -o "$(printf x%.0s {1..255})"
}
