#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Rounds of starting, stopping and killing on the debugging kernel: see tests/stress/rounds.c.
# ROUNDS=1000 is the number, and FIRST_ROUND=0 the first one's seed.
# shellcheck disable=SC2016 # the guest and jq expand their own variables
# Time limit: 240 minutes

load debugging

ROUNDS=${ROUNDS:-1000}
FIRST_ROUND=${FIRST_ROUND:-0}

teardown() {
	guest_halt
}

# play FROM TO: that part of the rounds, in tenths. The log is in build/test-logs.
play() {
	local first=$((FIRST_ROUND + ROUNDS * $1 / 10)) count=$((ROUNDS * ($2 - $1) / 10))
	local log=$CHECKOUT/build/test-logs/rounds-$VM_PMU-$first.log
	guest --timeout $((300 + 30 * count)) "stress rounds $first $count" >"$log" || {
		tail -n 1 "$log"
		return 1
	}
	[ "$(grep -c ': taken' "$log")" = "$count" ]
	# A round may be too short for a sample, or have them all filtered.
	[ "$(grep -c 'stored [1-9]' "$log")" -ge $((count / 2)) ]
}

@test "seven tenths of the rounds on 3 CPUs" {
	boot_debugging --cpus 3
	play 0 7
	nothing_is_left
}

@test "two tenths with NMIs that come late" {
	boot_debugging --cpus 3 --quirk late-nmi
	play 7 9
	nothing_is_left
}

@test "one tenth on 16 CPUs" {
	boot_debugging --cpus 16
	play 9 10
	nothing_is_left
}

@test "runsa itself is stopped and killed beside Docker, perf and hotplug, on each sampler" {
	local sampler
	boot_debugging --cpus 3
	hide_kernel_symbols
	guest --timeout 900 'start-docker'
	for sampler in pmu shared timer; do
		in_guest --timeout 900 "for way in INT KILL; do
				begin $sampler-\$way -sampler $sampler -F 200
				perf record -a -c 2000003 -o /dev/null -- burn 20 &>/dev/null &
				echo 0 >/sys/devices/system/cpu/cpu2/online
				docker run --rm --network host -v /usr/local/bin/burn:/burn redis /burn 100
				echo 1 >/sys/devices/system/cpu/cpu2/online
				wait \$! || [ $sampler = pmu ]
				sleep 3; signal $sampler-\$way \$way; ended $sampler-\$way
			done"
		holds "$SHARE/$sampler-INT" '.complete and balanced and samples(.function == "hot_a" and .container != "[host]") > 5' \
			-group-by container,function
		holds "$SHARE/$sampler-KILL" '(.complete | not) and balanced'
	done
	nothing_is_left
}
