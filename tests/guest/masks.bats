#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# -cpu-mask, and the time of idle CPUs, with each sampler. It takes two CPUs, so guest time follows the host's.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting

setup_file() {
	boot_with_module
	hide_kernel_symbols
}

teardown_file() {
	guest_halt
}

teardown() {
	sweep_guest
}

# Both CPUs are busy, so a frequency that went by the time of both would double the CPU time.
@test "one CPU is sampled and timed, and what was started on the other is named" {
	local sampler
	for sampler in pmu shared timer driverless; do
		in_guest 'taskset -pc 0 $$ >/dev/null; cp /usr/local/bin/burn /tmp/decoy
			begin masked -sampler '$sampler' -no-stacks -cpu-mask 1
			/tmp/decoy forever &>/dev/null & decoy=$!
			burn forever &>/dev/null & await "grep -q /burn /proc/$!/maps"; taskset -pc 1 $!
			await "runsa -command status -r /tmp/masked -format json | jq -e \".samples.stored > 150\""
			sleep 2; finish masked; kill $! $decoy; gone $decoy'
		holds "$SHARE/masked" 'balanced and every(.rows[]; .cpu == 1) and every(.events[]; .estimated | not)
			and samples(.module == "decoy") == 0 and samples(.function == "hot_a") > 20
			and .cpu_time_source != "nominal-frequency" and .cpu_use < 115
			and (.sampler == "timer" or .cpu_use > 30)' -group-by cpu,module,function
	done
}

# As under lxcfs. Taking idle CPUs for busy ones would lower the frequency, and so raise every CPU time.
# Under a mask, the processes' own accounts tell nothing either.
@test "no speed is measured from a /proc/stat that is not the kernel's" {
	local sampler
	for sampler in shared driverless; do
		in_guest 'cp /proc/stat /tmp/stat; mount --bind /tmp/stat /proc/stat; trap "umount /proc/stat" EXIT
			collect blind -sampler '$sampler' -no-stacks -cpu-mask 0-1 -a -duration 1 -- burn forever'
		holds "$SHARE/blind" 'balanced and .cpu_time_source == "nominal-frequency"'
	done
}
