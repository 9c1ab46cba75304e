#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Where the kernel's code lies is a secret, which neither a result nor anything made from one tells.
# shellcheck disable=SC2016,SC2086 # other shells expand their own variables; NATIVELY is several words

load host
load ../kernel_addresses

OLD=$CHECKOUT/tests/formats/1/result
IN_KERNEL='dd if=/dev/urandom of=/dev/null bs=64k count=2000 status=none'

@test "the search finds the addresses that runsa 0.1.0 stored, in frames and in symbols" {
	run -0 "$FIND_ADDRESSES" "$OLD"
	says 'segments/00000001: ffffffff81' ': ffffffff813746a0'
}

@test "a result has no kernel address, and its frames are offsets from the start of the text" {
	runsa $NATIVELY -q -no-summary -collect threading -r out -- sh -c "$IN_KERNEL; sleep 0.1"
	has_no_address out
	shows_no_address out
	holds out 'samples(.module == "vmlinux" and (.function | test("^func@") | not)) > 0.8 * samples(true)'
	offsets_agree out /proc/kallsyms '[kernel.kallsyms]'
}

@test "nor has one whose collector was not shown the symbols' addresses" {
	sed 's/^[0-9a-f]*/0000000000000000/' /proc/kallsyms >hidden
	unshare --mount sh -ec 'mount --bind hidden /proc/kallsyms; exec "$@"' - \
		runsa $NATIVELY -q -no-summary -collect threading -r out -- sh -c "$IN_KERNEL; sleep 0.1"
	has_no_address out
	shows_no_address out
	holds out 'samples(.function == "[kernel]") > 0 and (tostring | test("kptr_restrict"))'
}

@test "nor has a flight recorder's dump" {
	begin out -ring-buffer 10 -- sh -c "while :; do $IN_KERNEL; done"
	await status_is out '.samples.stored > 20'
	runsa -q -command dump -r out
	has_no_address out-dump001
	holds out-dump001 'samples(.module == "vmlinux") > 0'
}

@test "the reports and exports of an older result leave out the addresses that it has" {
	shows_no_address "$OLD"
	run -0 runsa -q -export folded -waits -r "$OLD" -o -
	says ';do_syscall_64;func@0x1000'
}
