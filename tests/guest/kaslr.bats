#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# A result does not tell where KASLR put the kernel, its modules or its BPF programs.
# shellcheck disable=SC2016 # the guest and jq expand their own variables

load collecting
load ../kernel_addresses

setup_file() {
	boot_with_module
}

teardown_file() {
	guest_halt
}

@test "the image, and a module and a BPF program that come during the run, have names and no addresses" {
	in_guest 'begin kernel -collect threading -F 5000; modprobe brd rd_nr=1 rd_size=4096
		for round in $(seq 30); do dd if=/dev/zero of=/dev/ram0 bs=512k count=8 oflag=direct status=none; done
		bpf_burn 200000 &
		await "grep -q stopped /proc/$!/status"; finish kernel
		cat /proc/kallsyms >/tmp/kallsyms; cp /tmp/kallsyms /share; kill -9 $!'
	holds "$SHARE/kernel" 'samples(.module == "vmlinux") > 0 and samples(.module == "brd.ko") > 0'
	holds "$SHARE/kernel" 'samples(.module == "[bpf]" and (.function | endswith("_spinner"))) > 0'
	holds "$SHARE/kernel" 'samples(.module == "[kernel]") > 0 and samples(.module == "[bpf]") == 0' \
		-filter process=filtered
	has_no_address "$SHARE/kernel"
	shows_no_address "$SHARE/kernel"
	offsets_agree "$SHARE/kernel" "$SHARE/kallsyms" '[kernel.kallsyms]'
	offsets_agree "$SHARE/kernel" "$SHARE/kallsyms" brd.ko
	# The program is under 256 bytes long.
	run -0 grep -h '_spinner (\[bpf\])' "$BATS_TEST_TMPDIR/frames.brd.ko"
	run -1 grep -Ev '^\s+[0-9a-f]{1,2} ' <<<"$output"
}

@test "kernel.kptr_restrict hides the addresses from runsa, but the samples have them all the same" {
	in_guest 'echo 2 >/proc/sys/kernel/kptr_restrict; trap "echo 0 >/proc/sys/kernel/kptr_restrict" EXIT
		collect hidden -collect threading -- sh -c "dd if=/dev/urandom of=/dev/null bs=4k count=2000; sleep 0.1"'
	holds "$SHARE/hidden" 'samples(.function == "[kernel]") > 0'
	has_no_address "$SHARE/hidden"
	shows_no_address "$SHARE/hidden"
}
