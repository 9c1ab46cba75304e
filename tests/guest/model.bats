#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The PMU model $VM_PMU, with Linux's perf, which was written for real hardware, as its referee.
# shellcheck disable=SC2016 # the guest expands its own variables

load guest

# CORES lists CPU:PMU, for one CPU of each type. The rest are that model's registers and events.
setup() {
	CORES=(1:cpu) SELECT=0x186 COUNTER=0xc1 STRIDE=1 FOREIGN=0xc0010200 CYCLES=0x3c
	case $VM_PMU in
	intel-v2) GENERAL=2 CONSTRAINED=0x01cb PER=50 ALLOWED=0 FORBIDDEN=1 ;;
	intel-v4) GENERAL=4 CONSTRAINED=0x01c0 PER=1 ALLOWED=1 FORBIDDEN=0 ;;
	intel-v5) GENERAL=8 CONSTRAINED=0x08d1 PER=50 ALLOWED=3 FORBIDDEN=4 ;;
	intel-hybrid)
		GENERAL=8 CONSTRAINED=0x08d1 PER=50 ALLOWED=3 FORBIDDEN=4
		CORES=(0:cpu_core 1:cpu_atom)
		;;
	amd-*)
		GENERAL=6 CONSTRAINED=0x0f03 PER=50 ALLOWED=2 FORBIDDEN=3
		SELECT=0xc0010200 COUNTER=0xc0010201 STRIDE=2 FOREIGN=0x186 CYCLES=0x76
		;;
	none) GENERAL=0 CORES=(0:software) ;;
	esac
}

setup_file() {
	# Without a PMU perf samples by the clock, which must then ignore the host's load.
	if [ "$VM_PMU" = none ]; then guest_boot --icount; else guest_boot; fi
	guest 'modprobe msr'
	guest --expect 'throttling disabled' 'echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent'
}

teardown_file() {
	guest_halt
}

# near ACTUAL EXPECTED TOLERANCE
near() {
	echo "expected $2 +- $3, got $1"
	[[ $1 =~ ^[0-9.]+$ ]] && [ "$(jq -n "($1 - $2 | fabs) <= $3")" = true ]
}

# counts CPU:PMU EVENT:ANSWER...: perf stat finds each answer, within 1%, in "burn 100".
counts() {
	local cpu=${1%:*} pmu=${1#*:} events='' pair found
	shift
	for pair; do events+=" -e $pmu/${pair%:*}/u"; done
	found=$(guest "taskset -c $cpu perf stat -x ';' --log-fd 1 $events burn 100")
	for pair; do
		near "$(grep -F "/${pair%:*}" <<<"$found" | cut -d ';' -f 1)" "${pair#*:}" \
			$((${pair#*:} / 100))
	done
}

# by_hand COUNTER EVENT: what a counter of CPU 0 finds in user mode, around "burn 100".
by_hand() {
	local select=$((SELECT + $1 * STRIDE)) counter=$((COUNTER + $1 * STRIDE))

	guest "taskset -pc 0 \$\$ >/dev/null
		wrmsr $counter 0; wrmsr $select $((0x410000 | $2))
		burn 100
		wrmsr $select 0; rdmsr -u $counter"
}

refused() {
	run guest "$1"
	[ "$status" = 4 ] && [[ $output == *cannot* ]]
}

@test "perf stat gives the known answers" {
	if [ "$VM_PMU" = none ]; then
		guest 'perf stat -e cycles true 2>&1' | grep '<not supported>'
		return
	fi
	for core in "${CORES[@]}"; do
		counts "$core" cpu-cycles:200000000 instructions:100000000
		counts "$core" branch-instructions:10000000 branch-misses:500000
		counts "$core" cache-references:4000000 cache-misses:400000
		[[ $VM_PMU == amd-* ]] || counts "$core" ref-cycles:200000000
	done
}

@test "perf record finds 75:25, in as many samples as the period implies" {
	for core in "${CORES[@]}"; do
		event="${core#*:}/cpu-cycles/u -c 100003" tolerance=100
		# The clock runs on while a sample is taken.
		[ "$VM_PMU" != none ] || event="cpu-clock:u -c 50021" tolerance=1000
		guest "taskset -c ${core%:*} perf record -q -N -B -o perf.data -e $event burn 500
			perf report -i perf.data -q -n --stdio --sort symbol >/share/report"
		near "$(awk '/hot_a/ { print $1 + 0 }' "$SHARE/report")" 75 2
		near "$(awk '/hot_b/ { print $1 + 0 }' "$SHARE/report")" 25 2
		near "$(awk '{ sum += $2 } END { print sum }' "$SHARE/report")" 10000 $tolerance
	done
}

@test "the model's counts agree with the kernel's" {
	counts='{ pmu_stats; awk "/NMI:/ { print \$2 + \$3 }" /proc/interrupts; }'
	guest "echo 0 >/proc/sys/kernel/nmi_watchdog 2>/dev/null || true
		$counts >/share/counts
		perf record -q -N -B -o perf.data -e cycles:u -c 200003 burn 100
		$counts >>/share/counts
		echo 1 >/proc/sys/kernel/nmi_watchdog 2>/dev/null || true"
	grown() { jq -s "(.[2] | $1) - (.[0] | $1)" "$SHARE/counts"; }

	[ "$(grown .instructions)" -gt 100000000 ]
	nmis=$(grown .nmis)
	[ "$(jq -s '.[3] - .[1]' "$SHARE/counts")" = "$nmis" ]
	[ "$(jq -s '.[2].enabled_counters' "$SHARE/counts")" = 0 ]
	if [ "$VM_PMU" = none ]; then
		[ "$(grown .nmis)" = 0 ]
		return
	fi
	near "$(grown .overflows)" 1000 30
	[ "$(grown .overflows)" = "$nmis" ]
	near $(($(grown .nmi_instructions) / $(grown .nmis))) 3000 2000
	near $(($(grown .nmi_msr_accesses) / $(grown .nmis))) 7 5
	[[ $VM_PMU == amd-* ]] || [ "$(grown .nmi_apic_writes)" -ge "$(grown .nmis)" ]
}

@test "the NMI watchdog holds a counter on each CPU, if there are any" {
	expected=$((GENERAL ? 2 : 0))
	[ "$(guest pmu_stats | jq .enabled_counters)" = $expected ]
	[ "$(guest 'cat /proc/sys/kernel/nmi_watchdog')" = $((expected / 2)) ]
}

@test "absent counters, the other vendor's and reserved bits raise #GP" {
	refused "rdmsr $((SELECT + GENERAL * STRIDE))"
	refused "wrmsr $((COUNTER + GENERAL * STRIDE)) 0"
	refused "rdmsr $FOREIGN"
	refused "wrmsr $((SELECT + STRIDE)) $((1 << 62))"
	case $VM_PMU in
	intel-*)
		refused "wrmsr 0x38f $((1 << GENERAL))"
		refused "wrmsr 0x38e 0"
		refused "wrmsr 0x309 $((1 << 48))"
		;;&
	intel-v2) refused "rdmsr 0x4c1" ;;
	intel-hybrid) guest "rdmsr -p 0 0x18c" && refused "rdmsr -p 1 0x18c" ;;
	amd-core) refused "rdmsr 0xc0000301" ;;
	amd-v2) guest "rdmsr 0xc0000301" && refused "wrmsr 0xc0000301 0x40" ;;
	esac
}

@test "a write to a counter keeps the bits that the hardware would" {
	write_and_read() { guest "wrmsr $1 0x1280000000; rdmsr $1"; }

	case $VM_PMU in
	intel-v2) [ "$(write_and_read 0xc2)" = ff80000000 ] ;;
	intel-*)
		[ "$(write_and_read 0xc2)" = ffff80000000 ]
		[ "$(write_and_read 0x4c2)" = 1280000000 ]
		;;
	amd-*) [ "$(write_and_read 0xc0010203)" = 1280000000 ] ;;
	none) refused "wrmsr 0xc2 0" ;;
	esac
}

@test "an event counts only on the counters and cores that have it" {
	if [ "$VM_PMU" = none ]; then
		refused "wrmsr $SELECT $((0x410000 | CYCLES))"
		return
	fi
	counts "${CORES[0]}" "config=$CONSTRAINED:$((100000000 / PER))"
	near "$(by_hand "$ALLOWED" "$CONSTRAINED")" $((100000000 / PER)) $((2000000 / PER))
	[ "$(by_hand "$FORBIDDEN" "$CONSTRAINED")" = 0 ]

	if [ "$VM_PMU" = intel-hybrid ]; then
		calls() { guest "taskset -c $1 perf stat -x ';' --log-fd 1 -e $2 burn 100" | cut -d ';' -f 1; }
		[ "$(calls 0 cpu_core/config=0x02c4/u)" -ge 500 ]
		[ "$(calls 1 cpu_atom/config=0xf9c4/u)" -ge 500 ]
		[ "$(calls 1 cpu_atom/config=0x02c4/u)" = 0 ]
	fi
}

@test "a CPU that has been offline has lost its registers" {
	if [ "$VM_PMU" = none ]; then
		refused "rdmsr $SELECT"
		return
	fi
	select=$((SELECT + STRIDE)) online=/sys/devices/system/cpu/cpu1/online
	[ "$(guest "wrmsr -p 1 $select 0xc0; rdmsr -p 1 $select")" = c0 ]
	[ "$(guest "echo 0 >$online; echo 1 >$online; rdmsr -p 1 $select")" = 0 ]
}
