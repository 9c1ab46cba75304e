#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# uapi/ only grows: runsa 0.1.0 works with today's module. `make build/old-runsa/runsa` builds it.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting
load ../waits

setup_file() {
	boot_with_module --icount
	hide_kernel_symbols
	guest 'cp /runsa/build/old-runsa/runsa /usr/local/bin/runsa; [ "$(runsa -version)" = "runsa 0.1.0" ]'
}

teardown_file() {
	guest_halt
}

teardown() {
	sweep_guest
}

@test "it gets whole stacks" {
	in_guest 'collect shapes -sampler pmu -F 2000 -- shapes 50 sorting reading signalled threaded generated'
	stacks_hold "$SHARE/shapes" 'whole >= 98 and share(";main;sorting;.*;compare;") > 0
		and share(";main;reading;[^;]*read[^;]*;.kernel.;") > 10
		and share(";main;signalled;.*;handler;work;") > 10 and share(";thread_start;work;") > 10
		and share(";main;generated;[^;]+;work;") > 10'
	holds "$SHARE/shapes" 'balanced and .samples.lost == 0'
}

# No copy of those stacks fits the smallest ring, so only the driver can have walked them.
@test "the module walks by the tables that it loads, on each sampler" {
	local sampler
	for sampler in pmu shared timer; do
		in_guest "collect $sampler -sampler $sampler -buffer-size 16 -F 500 -- \
			sh -c 'shapes 1 sorting; sleep 1; shapes 100 deep'"
		stacks_hold "$SHARE/$sampler" 'among(";work;") | share(";main;deep;(descend;){300}work;") >= 99'
	done
}

@test "it reads the module's records of context switches" {
	in_guest 'collect known -collect locksandwaits -- waits known 20 >/share/known.json'
	waits_are_known "$SHARE/known" 20
}

@test "it lists and stops a collection through netlink" {
	in_guest 'begin stopped -sampler pmu
		burn 100
		runsa -stop-collection "$(runsa -status -format csv | sed -n "2s/,.*//p")"
		ended stopped'
	holds "$SHARE/stopped" balanced
}
