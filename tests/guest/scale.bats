#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The whole system at the default rate, with ten times the processes and then ten times as long.
# Under --icount, CPU time counts instructions: runsa's and its helpers', in the kernel too.
# shellcheck disable=SC2016 # the guest and jq expand their own variables
# Time limit: 90 minutes

load collecting

# measure NAME PROCESSES CGROUPS SECONDS: leaves the result NAME, and its costs in NAME.json.
measure() {
	in_guest --timeout 1800 "name=$1 processes=$2 cgroups=$3 seconds=$4"'
		cost() {
			TIMEFORMAT="%3U %3S"
			{ time /share/peak_memory /tmp/memory runsa -q "$@" >/dev/null 2>&4; } 4>&2 2>/tmp/time
			jq -n --slurpfile time /tmp/time --argjson kib "$(awk "\$2 == \"runsa\" { print \$3 }" /tmp/memory)" \
				"{instructions: (\$time | add * 1000 | round), \$kib}"
		}
		paths=$(seq -f /sys/fs/cgroup/system.slice/docker-%064.0f.scope $cgroups)
		mkdir -p $paths
		crowd $processes $paths >/tmp/crowd 2>&1 &
		await "[ -s /tmp/crowd ]"; grep ready /tmp/crowd
		{
			cost -duration $seconds -no-summary -r /tmp/$name
			cost -report top-down -group-by container,pid -limit 0 -format json -r /tmp/$name
		} | jq -s "{collecting: .[0], reporting: .[1]}" >/share/$name.json
		kill $!; await "grep -qx \"populated 0\" /sys/fs/cgroup/system.slice/cgroup.events"
		keep $name; rm /tmp/crowd'
	jq -r --arg name "$1" --argjson samples "$("$RUNSA" -report summary -r "$SHARE/$1" -format json | jq .samples.stored)" \
		'to_entries[] | "# \($name), \($samples) samples, \(.key): \(.value.instructions) million instructions, \(.value.kib) KiB"' \
		"$SHARE/$1.json" >&3
}

setup_file() {
	boot_with_module --icount --memory 2048
	hide_kernel_symbols
	cp "$CHECKOUT/build/bench/peak_memory" "$SHARE"
	measure few 200 10 5
	measure many 2000 100 5
	measure long 2000 100 50
}

teardown_file() {
	guest_halt
}

# grows FROM TO CLAIM: the jq expression CLAIM is true of the ratios of their costs.
grows() {
	jq -nc --slurpfile from "$SHARE/$1.json" --slurpfile to "$SHARE/$2.json" '
		reduce ($from[0] | paths(numbers)) as $path ($to[0]; setpath($path; getpath($path) / ($from[0] | getpath($path))))' |
		tee /dev/stderr | is_true "$3"
}

@test "nothing is lost, and the work has its names, stacks, processes and containers" {
	local name containers millions
	while read -r name containers millions; do
		holds "$SHARE/$name" '.complete and balanced and .sampler == "pmu" and .samples.lost == 0
			and (warned("lost|throttl") | not) and '"(weight(.function == \"work\") | within(25; 2e6 * $millions))
			and (rows(.function == \"work\") | length | . <= $containers and . > 0.8 * $containers)" -group-by container,function
		stacks_hold "$SHARE/$name" 'among(";work;") | whole > 99'
	done <<-END
		few 10 100
		many 100 1000
		long 100 10000
	END
}

@test "ten times the processes cost at most ten times as much" {
	grows few many 'every(.[][]; . <= 10)'
}

@test "ten times the duration costs at most ten times as much, and the collector no more memory" {
	grows many long 'every(.[][]; . <= 10) and .collecting.kib < 1.25'
}
