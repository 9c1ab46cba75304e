# SPDX-License-Identifier: GPL-2.0-only
# What a bats file needs to run commands in the test machine. See docs/internals/test-machine.md.

bats_require_minimum_version 1.5.0
# shellcheck source=../checks.bash
source "$(dirname "${BASH_SOURCE[0]}")/../checks.bash"

CHECKOUT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
VM=$CHECKOUT/tests/vm/vm
export VM_KERNEL=${VM_KERNEL:-6.1} VM_PMU=${VM_PMU:-intel-v4}

# guest_boot [VM OPTIONS]: in a test, setup or setup_file. The guest cannot outlive that scope.
guest_boot() {
	VM_GUEST=$("$VM" start --owner $$ "$@") || return
	export VM_GUEST SHARE=$VM_GUEST/share
	[ -z "${COUNTS-}" ] || guest 'mkdir -m 777 /run/counts'
}

# guest [--timeout SECONDS] [--expect REGEX]... SCRIPT: runs it as root, under bash -e -o pipefail.
# A kernel complaint or a hang gives status 125, and fails guest_halt too, in case `run` hid it.
guest() {
	"$VM" exec "${@:1:$#-1}" -- "$STRICT_SHELL; ${!#}" </dev/null
}

# Perf slows itself down, and says so, when emulation makes its interrupts look long.
keep_perf_at_full_speed() {
	guest --expect 'throttling disabled' 'echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent'
}

# Sends an NMI that no handler is owed, and does not wait for it.
guest_nmi() {
	"$VM" nmi
}

# `make coverage-tool` names the folder that is to get them. A guest that has died has none.
keep_tool_counts() {
	guest 'cp -r /run/counts /share' || return 0
	mv "$SHARE/counts" "$COUNTS/${VM_GUEST##*/}"
}

# For `make coverage-driver`. A guest that never loaded the module has none either.
keep_driver_counts() {
	guest "cd /sys/kernel/debug/gcov/$CHECKOUT/build/modules/debug/driver; mkdir /share/counts
		for file in *.gcda */*.gcda; do cat \$file >/share/counts/\${file##*/}; done" 2>/dev/null || return 0
	mkdir -p "$CHECKOUT/build/driver-counts"
	mv "$SHARE/counts" "$CHECKOUT/build/driver-counts/run-${VM_GUEST##*-}"
}

# Fails if the kernel has complained or hung since the boot. Does nothing without a guest.
guest_halt() {
	[ -d "${VM_GUEST-}" ] || return 0
	[ "$VM_KERNEL" != debug ] || keep_driver_counts
	[ -z "${COUNTS-}" ] || keep_tool_counts
	"$VM" stop
}
