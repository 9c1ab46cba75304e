#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Whatever is asked of the driver, the machine gets its work done. Guest time ignores the host's load.
# shellcheck disable=SC2016 # the guest and awk expand their own variables

load collecting

setup_file() {
	boot_with_module --icount
	hide_kernel_symbols
}

teardown_file() {
	guest_halt
}

teardown() {
	sweep_guest
	guest 'echo "!stacktrace" >/sys/kernel/tracing/events/nmi/nmi_handler/trigger || true'
}

@test "as many collections as there may be, all at an absurd rate, leave over half of the CPU" {
	guest 'device_client crowd' | awk '{ print } END { exit !($1 > 1 && $1 < 1.8) }'
}

@test "pausing and resuming is no way round the throttle" {
	guest 'device_client restless' | awk '{ print } END { exit !($1 > 0 && $1 < 1.3) }'
}

@test "collections share one allowance for reading stacks at switches" {
	guest 'device_client switches' | awk '{ print } END { exit !($1 > 1.2 && $1 < 3) }'
}

@test "the work gets done though the rest of each NMI takes longer than the period" {
	local sampler
	guest 'echo stacktrace >/sys/kernel/tracing/events/nmi/nmi_handler/trigger'
	for sampler in pmu shared; do
		in_guest --timeout 40 "collect $sampler -sampler $sampler -no-stacks -e instructions:sa=1000 -- burn 50"
		holds "$SHARE/$sampler" '.end_reason == "the command ended" and balanced and .throttled > 0'
	done
}

@test "the timer slows down when the rest of each tick, or of each interrupt, outlasts the period" {
	local point
	for point in timer/hrtimer_expire_exit irq_vectors/local_timer_exit; do
		in_guest --timeout 60 "point=$point"'
			for tracer in /sys/kernel/tracing/instances/{1..6}; do
				mkdir $tracer; echo stacktrace >$tracer/events/$point/trigger
			done
			collect slow -sampler timer -no-stacks -F 50000 -- burn 200
			rmdir /sys/kernel/tracing/instances/*'
		holds "$SHARE/slow" 'balanced and .throttled > 0 and .samples.lost < .samples.stored / 10'
	done
}
