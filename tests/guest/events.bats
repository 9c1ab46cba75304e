#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Hardware events on $VM_PMU, by every sampler that counts them, with perf stat as the referee.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting

SAMPLERS='pmu shared driverless'

setup_file() {
	boot_with_module --icount
	hide_kernel_symbols
}

teardown_file() {
	guest_halt
}

teardown() {
	sweep_guest
}

# perf_stat EVENT MILLIONS: what perf counts in burn, with the counters to itself.
perf_stat() {
	guest "perf stat -x ';' --log-fd 1 -e $1 burn $2" | awk -F ';' '$1 + 0 { n += $1 } END { printf "%.0f", n }'
}

# While runsa shares the CPU with burn, chance moves some four samples between them. Each event gets 1,200 or more.
@test "several events at once are each within 2% of perf stat, in either mode" {
	local cycles instructions branches sampler stacks margin
	cycles=$(perf_stat cycles 1200) instructions=$(perf_stat instructions:u 1200)
	branches=$(perf_stat branches:u 1200)
	for sampler in $SAMPLERS; do
		# Where counters run on through perf's interrupt, they count that too, and any copying of stacks.
		stacks='' margin=2
		[[ $VM_PMU != amd-core || $sampler == pmu ]] || stacks=-no-stacks margin=4
		in_guest "collect $sampler -sampler $sampler $stacks -e cycles,instructions:u:sa=1000003,branches:u -- burn 1200"
		holds "$SHARE/$sampler" "(total(\"cycles\") | within($margin; $cycles))
			and (total(\"instructions:u\") | within(2; $instructions))
			and (total(\"branches:u\") | within(2; $branches))"
	done
}

@test "advanced-hotspots gives CPI, and hw-events the miss rates" {
	in_guest 'collect cpi -collect advanced-hotspots -F 4000 -- burn 1200
		collect misses -e branches:u:sa=20011,branch-misses:u:sa=1009 -- burn 200
		collect cache -e cache-references:u:sa=10007,cache-misses:u:sa=1009 -- burn 200'
	holds "$SHARE/cpi" '.sampler == "pmu" and (.cpi | within(2; 2))
		and (rows(.function == "hot_a")[0].cpi | within(12; 2))'
	holds "$SHARE/misses" '.branch_miss_rate | within(5; 5)'
	holds "$SHARE/cache" '.cache_miss_rate | within(5; 10)'
}

@test "twice as many events as counters are estimates within 5% of perf stat" {
	local counters events='' claim=true name sampler index stacks
	local -a names=(instructions branches branch-misses cache-references)
	# Columns need different titles, so each repeat of an event is spelled another way.
	local -a modes=({u,os=no}{,:cmask=0} cmask=0:{u,os=no})
	local -A answers
	case $VM_PMU in intel-v2) counters=5 ;; intel-v4) counters=7 ;; amd-*) counters=6 ;; *) counters=12 ;; esac
	for name in "${names[@]}"; do answers[$name]=$(perf_stat "$name:u" 100); done
	for ((index = 0; index < 2 * counters; index++)); do
		name=${names[index % 4]}
		events+=" -e $name:${modes[index / 4]}:sa=$((answers[$name] / 400))"
		claim+=" and (.events[$index].total | within(5; ${answers[$name]} * 15))"
	done
	for sampler in $SAMPLERS; do
		# Copies of stacks would keep runsa on the CPU for some events' turns more than for others'.
		stacks=''
		[ "$sampler" != driverless ] || stacks=-no-stacks
		in_guest "collect $sampler -sampler $sampler $stacks $events -- burn 1500"
		holds "$SHARE/$sampler" "any(.events[]; .estimated) and warned(\"estimate\") and $claim"
	done
}

# On AMD that event takes a pair of counters, which only perf can arrange.
@test "an event that only some counters can count gets one of those" {
	local event=r08d1 per=50 sampler=pmu
	case $VM_PMU in intel-v2) event=r01cb ;; intel-v4) event=r01c0 per=1 ;; amd-*) event=r0f03 sampler=shared ;; esac
	in_guest "collect constrained -e branches:u,cache-references:u,$event:u:sa=$((400000 / per)) -- burn 500"
	holds "$SHARE/constrained" ".sampler == \"$sampler\" and (.events[2].total | within(5; 5e8 / $per))"
}

@test "Intel's spellings, libpfm4's names and raw codes count the same thing" {
	local named=INST_RETIRED.ANY
	[[ $VM_PMU == intel-* ]] || named=retired_instructions
	in_guest "collect names -collect-with runsa -knob event-config=$named:sa=500009,r00c0:sa=500009 -- burn 800"
	holds "$SHARE/names" 'every(.events[]; .total | within(3; 8e8))'
	run guest 'runsa -list-events'
	says cycles branch-misses
}

@test "shared keeps its totals when perf allows only one sample for each tick" {
	local limit=/proc/sys/kernel/perf_event_max_sample_rate budget=/proc/sys/kernel/perf_cpu_time_max_percent
	guest "echo 25 >$budget; echo 250 >$limit"
	in_guest 'collect limited -sampler shared -e instructions:u -- burn 3000'
	guest "echo 100000 >$limit"
	keep_perf_at_full_speed
	holds "$SHARE/limited" '.throttled > 0 and (total("instructions:u") | within(25; 3e9))'
}

@test "a precise event goes to the kernel's perf, and is refused by name where that has none" {
	run guest 'runsa -e cycles:p -r /tmp/precise -- burn 1'
	fails 1 "pmu: only the kernel's perf can count 'cycles:p'" \
		"shared: the kernel's perf cannot count 'cycles:p'"
	guest '! [ -e /tmp/precise ]'
}
