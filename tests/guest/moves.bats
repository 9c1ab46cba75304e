#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Code that is moved with mremap(), and text that is copied into memory, with the driver.
# shellcheck disable=SC2086 # several words

load collecting
load ../moves/moves

setup_file() {
	boot_with_module --icount
	hide_kernel_symbols
	make_libraries "$SHARE"
	make_library "$SHARE/huge.so" second 1000 0x200000
	make_library "$SHARE/deep.so" second 30000 4096
	# As in a container, stat() shows another device than the kernel's hooks see.
	guest 'mkdir /root/{moves,layer} /run/{upper,work}; cp /share/*.so /root/layer
		mount -t overlay -o lowerdir=/root/layer,upperdir=/run/upper,workdir=/run/work overlay /root/moves
		mkfifo /root/moves/input; echo 8 >/proc/sys/vm/nr_hugepages'
}

teardown_file() {
	guest_halt
}

teardown() {
	# shellcheck disable=SC2016 # the guest expands it
	guest 'kill -9 $(pidof moves) 2>/dev/null || true'
	sweep_guest
}

# starting MILLIONS LIBRARY WAY...: a script that starts each, to stay after its work.
starting() {
	echo "mkdir -p /tmp/ways; cd /root/moves; for way in ${*:3}; do
		moves $1 \$way ./first.so ./$2 <>input &>/tmp/ways/\$way & done"
}

# saying WORD COUNT: a script that waits until that many have said it.
saying() {
	echo "await '[ \$(cat /tmp/ways/* | grep -cx $1) = $2 ]'"
}

@test "moved code has its own name and callers from its first sample" {
	in_guest "mkdir /tmp/ways; cd /root/moves
		collect moved -F 4000 -- sh -ec 'for way in $MOVES later; do moves 15 \$way ./first.so ./second.so; done'"
	ran_as "$SHARE/moved" second 100 $MOVES
	ran_in_turn "$SHARE/moved" 100
}

@test "a copy of text keeps its file's names and callers, and other code gets none" {
	in_guest "begin copied -a -F 2000 -buffer-size 32768
		$(starting 20 second.so $COPIES forking program generated reused)
		$(starting 20 huge.so hugetlb hugetlbfs)
		$(saying 'done' 11)
		finish copied"
	ran_as "$SHARE/copied" second 100 $COPIES forking hugetlb hugetlbfs
	ran_as "$SHARE/copied" own 100 program
	ran_unnamed "$SHARE/copied" generated reused
}

@test "a copy of text that was made earlier keeps them too" {
	in_guest "$(starting 100000 second.so segment memfd program generated)
		$(starting 100000 huge.so hugetlb hugetlbfs)
		$(saying ready 6)
		collect earlier -a -F 2000 -buffer-size 32768 -duration 0.25"
	ran_as "$SHARE/earlier" second 100 segment memfd hugetlb hugetlbfs
	ran_as "$SHARE/earlier" own 100 program
	ran_unnamed "$SHARE/earlier" generated
}

# The host's tests have the other ways, but neither huge pages nor an overlay.
@test "without the driver, so does one on huge pages, and so does moved code" {
	in_guest "$(starting 100000 huge.so hugetlbfs)
		$(saying ready 1)
		begin driverless -a -sampler driverless
		$(starting 100000 huge.so hugetlb)
		$(starting 100000 second.so fresh)
		$(saying ready 3)
		sleep 0.3
		finish driverless"
	ran_as "$SHARE/driverless" second 100 hugetlb hugetlbfs fresh
}

# No copy of that frame fits the smallest ring.
@test "the driver walks a verified copy by its file's table" {
	in_guest "$(starting 100000 deep.so segment)
		$(saying ready 1)
		collect walked -pid \$! -buffer-size 16 -F 200 -duration 0.8"
	ran_as "$SHARE/walked" second 50 segment
}
