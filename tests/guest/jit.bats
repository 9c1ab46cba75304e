#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Generated code under every sampler, from a compiler of our own.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting
load ../jit/jit

setup_file() {
	boot_with_module --icount
	hide_kernel_symbols
	guest 'mkdir -m 777 /work; cp /usr/local/bin/jit /work; cp /work/jit /work/python3.12'
}

teardown_file() {
	guest_halt
}

teardown() {
	guest 'rm -f /work/*.dump'
	sweep_guest
}

@test "every sampler names code in a memfd, and walks through it and through Python's trampoline" {
	local sampler
	for sampler in pmu shared timer driverless; do
		in_guest "cd /work; collect $sampler -sampler $sampler -- sh -c \
			'./jit memfd dump load=A run=500 load=B run=500; ./python3.12 map trampoline load=py::f run=500'"
		holds "$SHARE/$sampler" ".sampler == \"$sampler\" and (100 * weight(.function == \"A\")
			/ weight(.module == \"[jit]\") | near(50; 5)) and samples(.module == \"[anonymous]\") == 0"
		reaches "$SHARE/$sampler" ';[AB];' 'main;run_code'
		reaches "$SHARE/$sampler" 'py::f;interpret' 'main;run_code'
	done
}
