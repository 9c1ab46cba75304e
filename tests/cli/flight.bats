#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The flight recorder: -ring-buffer, -command dump and -trigger.
# shellcheck disable=SC2016,SC2086 # other shells and jq expand their own variables; NATIVELY is several words

load host

# A target that runs each line given to `order`, and is idle in between.
serve() {
	mkfifo orders answers
	begin "$@" -- sh -c 'while :; do read -r line <orders; eval "$line"; echo >answers; done'
}

order() {
	echo "$1" >orders
	read -r <answers
}

# wait_for RESULT SECONDS: and until the collector has seen them pass.
wait_for() {
	sleep "$2"
	status_is "$1" .state
}

has_file() {
	local file
	for file in "$1"/files/*; do cmp -s "$file" "$2" && return; done
	return 1
}

lacks_file() {
	! has_file "$@"
}

@test "a dump, the end and a kill each leave the last window, with its own counts" {
	begin out -ring-buffer 0.5 -no-stacks -- burn forever
	await status_is out '.elapsed_time > 2 and .samples.stored > 300'
	await test ! -e out/segments/00000001
	run -0 --separate-stderr runsa -command dump
	[ "$output" = out-dump001 ]
	(cd out && [ "$(runsa -command dump -r .)" = "$(dirname "$(pwd -P)")/out-dump002" ])
	local total window
	total=$(runsa -command status -format json)
	kill -STOP "$PID"
	await grep -q '^State:.T' "/proc/$PID/status"
	mkdir killed
	cp -r out/{version,segments,files} killed
	kill -CONT "$PID"
	runsa -command stop
	window='balanced and .samples.lost < 20 and .window.ring_buffer == 0.5 and .window.dropped_time > 0
		and .elapsed_time >= 0.5 and .cpu_use < 103 and samples(.function == "hot_a") > 0'
	holds out "$window and .complete"
	holds killed "$window and (.complete | not) and (warned(\"damaged\") | not)"
	rm -r out
	holds out-dump001 "$window and .complete and .end_reason == \"-command dump\"
		and .samples.stored < $total.samples.stored and .elapsed_time + .window.dropped_time <= $total.elapsed_time"
}

@test "a file goes when its last sample does, and comes back when it is needed again" {
	cp "$(command -v burn)" program
	serve r000hs -ring-buffer 0.3
	order './program 100'
	await lacks_file r000hs program
	order './program forever & echo $! >pid'
	adopt "$(<pid)"
	await has_file r000hs program
	kill -STOP "$(<pid)"
	await lacks_file r000hs program
	kill -CONT "$(<pid)"
	await has_file r000hs program
	holds "$(runsa -command dump)" '.complete and samples(.function == "hot_a") > 0'
	runsa -command stop
	[ "$(runsa -report summary -format json | jq -r .result)" = r000hs ]
}

@test "a 3 s spike after a quiet time is saved once, with its function and what led up to it" {
	cp "$(command -v burn)" forgotten
	serve out -ring-buffer 6 -trigger ' CPU > 5% : 1500ms' -F 4000
	status_is out '.trigger.watching[0] | test("^the target above 5% of (one CPU|its quota).* for 1.5 s$")'
	order './forgotten 30'
	wait_for out 5.5
	order 'family 8; sleep 0.5; burn forever & echo $! >pid'
	adopt "$(<pid)"
	sleep 3
	await test -d out-spike001
	kill "$(<pid)"
	wait_for out 1
	runsa -command stop
	[ "$(echo out-*)" = out-spike001 ]
	grep -q 'Saved out-spike001: a spike, with the target above 5%' log
	holds out-spike001 '.complete and balanced and .rows[0].function == "hot_a" and .elapsed_time >= 6
		and samples(.function == "at_start") > 0 and samples(.module == "forgotten") == 0
		and (.marks | length) == 1 and .elapsed_time - .marks[0].time >= 1.5'
}

@test "only the latest spikes are kept, dumps stay, and no name is overwritten" {
	mkdir out-spike001
	serve out -ring-buffer 1 -trigger 'cpu>5%:0.5' -max-saved 1 -no-stacks
	runsa -command dump
	local number
	for number in 2 3; do
		[ $number = 2 ] || wait_for out 3
		order 'burn forever & echo $! >pid'
		adopt "$(<pid)"
		await test -d out-spike00$number
		order 'kill $!; wait'
	done
	runsa -command stop
	[ "$(echo out-*)" = 'out-dump001 out-spike001 out-spike003' ]
	holds out-spike003 .complete
}

@test "the data limit shortens a window, and the collection goes on" {
	begin out -ring-buffer 1h -data-limit 20k -F 5000 -no-stacks -- burn forever
	await test ! -e out/segments/00000001
	holds "$(runsa -command dump)" '.complete and balanced and .samples.lost < 20 and warned("holds less time")'
	runsa -command stop
}

@test "memory and disk are flat over 100 windows of ever-new programs" {
	local program=0 early late
	cp "$(command -v burn)" original
	serve out -ring-buffer 0.2
	# Each has its own content, and stays on disk so that no inode comes round again.
	churn() {
		until status_is out ".elapsed_time > $1" && ((program >= $2)); do
			program=$((program + 1))
			cat original - <<<$program >p$program
			chmod +x p$program
			order "./p$program 15; sleep 0.1"
		done
	}
	memory() {
		local pid
		for pid in "$PID" $(pgrep -P "$PID" -x runsa-copier); do cat "/proc/$pid/status"; done |
			awk '/^RssAnon/ { sum += $2 } END { print sum }'
	}
	churn 8 30
	early=$(memory)
	churn 20 80
	late=$(memory)
	echo "$program programs: $early kB and then $late kB, with $(find out -type f | wc -l) files"
	((late < early + early / 5))
	(($(find out -type f | wc -l) < 30 && $(find "/proc/$PID/fd" | wc -l) < 60))
	runsa -command stop
	holds out '.complete and .window.dropped_time > 19'
}

@test "wrong uses are named, with what would be right" {
	refused 'from 0.2 seconds to 24h' -ring-buffer 25h
	refused 'as in -ring-buffer 70' -trigger 'cpu>90%:10s'
	refused 'longer than its time' -ring-buffer 10 -trigger 'cpu>90%:10s'
	refused 'at least 0.5 seconds' -ring-buffer 10 -trigger 'cpu>90%:1ms'
	refused 'without -trigger' -ring-buffer 10 -max-saved 3
	refused "-max-saved cannot be '0'" -ring-buffer 10 -trigger 'cpu>90%:1' -max-saved 0
	local value
	for value in cpu 'mem>90%:1s' 'cpu<90%:1s' 'cpu>0%:1s' 'cpu>9.0.0%:1s' 'cpu>90%'; do
		refused 'in quotes' -ring-buffer 10 -trigger "$value"
	done
	begin out -- sleep 600
	run runsa -command dump
	fails 1 'only a collection with -ring-buffer'
	runsa -command stop
}
