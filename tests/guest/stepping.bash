# SPDX-License-Identifier: GPL-2.0-only
# Samples at every instruction. $SAMPLER is one that uses NMIs, which otherwise come only between the emulator's blocks.

load collecting

setup_file() {
	boot_with_module --icount --memory 2048
}

teardown_file() {
	guest_halt
}

teardown() {
	"$VM" step off
	sweep_guest
}

# stepped NAME COMMAND: only the command runs slowly, once the kernel's symbols and the tables are loaded.
stepped() {
	in_guest "mkfifo /tmp/go /tmp/done /tmp/end; ln -s /usr/local/bin/entries /tmp/warm-up
		begin $1 -sampler ${SAMPLER:=pmu} -e instructions:k:sa=50021 -- sh -c \
			'/tmp/warm-up calls 5; read x </tmp/go; $2; echo >/tmp/done; read x </tmp/end'
		sleep 3"
	"$VM" step on
	guest --timeout 900 'echo >/tmp/go; read </tmp/done'
	"$VM" step off
	in_guest "sleep 3; echo >/tmp/end; ended $1"
}
