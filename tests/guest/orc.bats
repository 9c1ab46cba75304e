#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Stacks at each instruction of kernel code for which ORC has no data.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load stepping

@test "BPF code has the user's stack, and is whole only with its true caller" {
	# The program must stay loaded until its name has been read.
	stepped bpf 'bpf_burn 100000 & until grep -q stopped /proc/$!/status; do sleep 0.1; done'
	stacks_hold "$SHARE/bpf" 'among("_spinner;$") | share(";main;") == 100 and whole >= 80'
	stacks_hold "$SHARE/bpf" 'among("_spinner;$") | share(";(bpf_test_run|.missing frames.);[^;]*;$") == 100'
}
