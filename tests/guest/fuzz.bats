#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The driver's interfaces under a seeded fuzzer, as each kind of user. FUZZ_SEED chooses another run.
# shellcheck disable=SC2016 # the guest expands its own variables
# Time limit: 90 minutes

load debugging

SEED=${FUZZ_SEED:-1}
STEPS=${FUZZ_STEPS:-20000}

setup_file() {
	boot_debugging
	# A task that no sidecar may hear of, by its name or by its high number.
	guest 'cp /usr/bin/sleep /root/outsider; echo 4000000 >/proc/sys/kernel/pid_max
		echo 100000 >/proc/sys/kernel/ns_last_pid
		(while :; do /root/outsider 0.5; done) &>/dev/null &'
}

teardown_file() {
	guest_halt
}

# fuzz IDENTITY STEPS. The kernel remarks on netlink messages of the wrong length.
fuzz() {
	guest --timeout 3600 --allow 'bytes leftover after parsing attributes' \
		--allow 'attribute type [0-9]+ has an invalid length' \
		--allow '(__nla_validate_parse|validate_nla): [0-9]+ callbacks suppressed' "stress fuzz $1 $SEED $2"
}

@test "root cannot make it misbehave, and every request is reached" {
	run -0 fuzz root "$STEPS"
	echo "# $output" >&3
	[[ $output =~ accepted(\ [1-9][0-9]*)+$ ]]
}

@test "an unprivileged user gets nothing" {
	fuzz user 500
}

@test "nor does the root of a user namespace" {
	fuzz namespace-root 500
}

@test "a sidecar with CAP_PERFMON gets no file, no stack bytes and no word of other tasks" {
	fuzz sidecar $((STEPS / 4))
}

@test "one with every capability still hears of no other task, and stops no collection" {
	fuzz privileged-sidecar $((STEPS / 4))
}

@test "nothing is left" {
	nothing_is_left
}
